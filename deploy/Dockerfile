FROM python:3.14-slim-bookworm

# LightGBM needs OpenMP.
RUN apt-get update \
    && apt-get install -y --no-install-recommends libgomp1 \
    && rm -rf /var/lib/apt/lists/*

COPY . /app
RUN pip install --no-cache-dir -c /app/constraints.txt "/app[server]"

RUN useradd --create-home rockburst && install -d -o rockburst /home/rockburst/.cache
USER rockburst
WORKDIR /home/rockburst
ENV PYTHONUNBUFFERED=1
