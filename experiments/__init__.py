"""The researcher's side: run a sweep, cache fits, track, rank, promote and report."""

import gc
import os

import rockburst  # noqa: F401  (turns MLflow's telemetry off)

# At Python's default, searching the libraries' objects for cycles is a quarter of importing them.
gc.set_threshold(200_000)
# One thread per fit: the cores go to whole fits, and scores do not depend on their number.
for _pool in ("OMP", "OPENBLAS", "MKL"):
    os.environ[f"{_pool}_NUM_THREADS"] = "1"
os.environ.setdefault("MLFLOW_LOGGING_LEVEL", "ERROR")
os.environ.setdefault("MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR", "false")
os.environ.setdefault("MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT", "true")
os.environ.setdefault("MLFLOW_UV_AUTO_DETECT", "false")  # a model pins its own requirements
