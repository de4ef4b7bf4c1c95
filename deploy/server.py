"""Create the bucket and the scoring server's account, then become `mlflow server` with a login."""

import os
import sys
from pathlib import Path

import boto3

import rockburst  # noqa: F401  (turns MLflow's telemetry off)

# Without the cache, every request spends a tenth of a second hashing its password.
LOGIN = """[mlflow]
database_uri = {database}
admin_username = admin
default_permission = READ
auth_cache_ttl_seconds = 60
authorization_function = login:authenticate
"""


def create_bucket(name: str) -> None:
    """Create the bucket for the runs' files, unless it exists."""
    s3 = boto3.client("s3", endpoint_url=os.environ["MLFLOW_S3_ENDPOINT_URL"])
    if name not in [bucket["Name"] for bucket in s3.list_buckets()["Buckets"]]:
        s3.create_bucket(Bucket=name)


def create_reader(database: str, name: str, password: str) -> None:
    """Create an account that may only read, unless it exists."""
    from mlflow.server.auth.sqlalchemy_store import SqlAlchemyStore

    accounts = SqlAlchemyStore()
    accounts.init_db(database)
    if not accounts.has_user(name):
        accounts.create_user(name, password)


if __name__ == "__main__":
    database = os.environ["MLFLOW_BACKEND_STORE_URI"]
    create_bucket(os.environ["MLFLOW_ARTIFACTS_DESTINATION"].removeprefix("s3://"))
    create_reader(database, "scoring", os.environ["SCORING_PASSWORD"])
    settings = Path("login.ini").absolute()
    settings.write_text(LOGIN.format(database=database), "utf-8")
    os.environ["MLFLOW_AUTH_CONFIG_PATH"] = str(settings)
    os.environ["PYTHONPATH"] = str(Path(__file__).parent)  # for login.py
    # Behind a proxy with TLS, the UI's own requests come from https://HOST.
    hosts = os.environ["MLFLOW_SERVER_ALLOWED_HOSTS"].split(",")
    origins = ",".join(f"https://{host.strip()}" for host in hosts)
    os.environ.setdefault("MLFLOW_SERVER_CORS_ALLOWED_ORIGINS", origins)
    os.execvp("mlflow", ["mlflow", "server", "--app-name=basic-auth", *sys.argv[1:]])
