"""One HTML report of a sweep or a study, from what MLflow holds."""
