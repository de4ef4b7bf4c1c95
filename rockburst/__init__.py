"""Grade rockburst risk in tunnels and mines."""

import os

# MLflow reads these when it is imported, and every entry point imports this package first.
os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
os.environ.setdefault("MLFLOW_MODEL_CATALOG_URI", "")
