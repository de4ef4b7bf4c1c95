"""The MLflow store, and the runs and models that a sweep logs to it."""
