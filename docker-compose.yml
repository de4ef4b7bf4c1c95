# A team's MLflow server. `python deploy/make_secrets.py`, then `docker compose up -d`.
name: rockburst

x-image: &image
  build:
    context: .
    dockerfile: deploy/Dockerfile
  init: true

x-bucket-login: &bucket-login
  AWS_ACCESS_KEY_ID: mlflow
  AWS_SECRET_ACCESS_KEY: ${BUCKET_PASSWORD:?run python deploy/make_secrets.py}

x-reader: &reader
  MLFLOW_TRACKING_URI: http://mlflow:5000
  MLFLOW_TRACKING_USERNAME: scoring
  MLFLOW_TRACKING_PASSWORD: ${SCORING_PASSWORD:?run python deploy/make_secrets.py}

x-health: &health
  interval: 10s
  timeout: 5s
  retries: 5
  start_period: 2m

services:
  database:
    image: postgres:15.14-bookworm
    environment:
      POSTGRES_USER: mlflow
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD:?run python deploy/make_secrets.py}
    healthcheck:
      <<: *health
      test: [CMD, pg_isready, --host=127.0.0.1, --port=5432, --username=mlflow]
    volumes: [database:/var/lib/postgresql/data]
    networks: [storage]
    restart: unless-stopped

  artifacts:
    image: chrislusf/seaweedfs:4.18
    entrypoint: [weed]
    command:
      - server
      - -dir=/data
      - -ip=127.0.0.1  # only the S3 gateway asks for a login, so the rest stays in the container
      - -master.telemetry=false
      - -master.volumeSizeLimitMB=1024
      - -volume.max=0
      - -volume.preStopSeconds=0
      - -s3
      - -s3.ip.bind=0.0.0.0
      - -s3.port=8333
      - -s3.port.iceberg=0
      - -s3.iam=false
    environment: *bucket-login
    healthcheck:
      <<: *health
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8333/healthz"]
    volumes: [artifacts:/data]
    networks: [storage]
    restart: unless-stopped

  mlflow:
    <<: *image
    command:
      - python
      - /app/deploy/server.py
      - --host=0.0.0.0
      - --port=5000
      - --workers=2
    environment:
      <<: *bucket-login
      AWS_EC2_METADATA_DISABLED: "true"
      PGPASSWORD: ${DATABASE_PASSWORD:?run python deploy/make_secrets.py}
      MLFLOW_BACKEND_STORE_URI: postgresql+psycopg2://mlflow@database:5432/mlflow
      MLFLOW_ARTIFACTS_DESTINATION: s3://mlflow
      MLFLOW_S3_ENDPOINT_URL: http://artifacts:8333
      # Clients cannot reach the bucket, so the server must not send them there.
      MLFLOW_ENABLE_PROXY_MULTIPART_DOWNLOAD: "false"
      MLFLOW_ENABLE_PROXY_MULTIPART_UPLOAD: "false"
      MLFLOW_SERVER_ALLOWED_HOSTS: mlflow:5000,localhost:*,127.0.0.1:*,${MLFLOW_PROXY_HOST:-localhost}
      MLFLOW_SERVER_ENABLE_JOB_EXECUTION: "false"
      MLFLOW_ENABLE_AI_GATEWAY: "false"
      # deploy/login.py refuses the Assistant. Its tools would also need Docker, which the image lacks.
      MLFLOW_ENABLE_ASSISTANT_SANDBOX: "true"
      MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR: "false"
      MLFLOW_FLASK_SERVER_SECRET_KEY: ${SESSION_KEY:?run python deploy/make_secrets.py}
      MLFLOW_AUTH_ADMIN_PASSWORD: ${ADMIN_PASSWORD:?run python deploy/make_secrets.py}
      SCORING_PASSWORD: ${SCORING_PASSWORD:?run python deploy/make_secrets.py}
    depends_on:
      database: {condition: service_healthy}
      artifacts: {condition: service_healthy}
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "from urllib.request import urlopen; urlopen('http://127.0.0.1:5000/health')"]
    ports: ["127.0.0.1:5000:5000"]
    networks: [default, storage]
    restart: unless-stopped

  sweep:
    <<: *image
    profiles: [job]
    entrypoint: [python, -m, experiments.run]
    command: [-m, experiment=best]
    environment:
      MLFLOW_TRACKING_URI: http://mlflow:5000
      MLFLOW_TRACKING_USERNAME: admin
      MLFLOW_TRACKING_PASSWORD: ${ADMIN_PASSWORD:?run python deploy/make_secrets.py}
    depends_on:
      mlflow: {condition: service_healthy}
    volumes: [cache:/home/rockburst/.cache]

  scoring:
    <<: *image
    command:
      - python
      - /app/deploy/scoring.py
      - ${SERVED_MODEL:-rockburst}
      - --host=0.0.0.0
      - --port=5001
    environment: *reader
    depends_on:
      mlflow: {condition: service_healthy}
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "from urllib.request import urlopen; urlopen('http://127.0.0.1:5001/ping')"]
    ports: ["127.0.0.1:5001:5001"]
    restart: unless-stopped

  web:
    <<: *image
    command:
      - rockburst
      - web
      - --model=models:/${SERVED_MODEL:-rockburst}@champion
      - --host=0.0.0.0
      - --port=8050
      - --allowed-host=${WEB_PROXY_HOST:-localhost}
    environment: *reader
    depends_on:
      mlflow: {condition: service_healthy}
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "from urllib.request import urlopen; urlopen('http://127.0.0.1:8050/health')"]
    ports: ["127.0.0.1:8050:8050"]
    restart: unless-stopped

networks:
  storage:
    internal: true

volumes:
  database:
  artifacts:
  cache:
