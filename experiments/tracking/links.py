"""Addresses of pages in MLflow's UI, and the command that starts it."""

import shlex
from pathlib import Path
from urllib.parse import quote

from rockburst.store.connection import database_file, redact

LOCAL_UI = "http://127.0.0.1:5000"
# The UI starts in its mode for language models, which has no table of runs.
MODE = "workflowType=machine_learning"


def run_page(experiment: str, run_id: str) -> str:
    """Give the page of a run."""
    return f"#/experiments/{experiment}/runs/{run_id}?{MODE}"


def file_page(experiment: str, run_id: str, name: str) -> str:
    """Give the page that shows one of a run's files."""
    return f"#/experiments/{experiment}/runs/{run_id}/artifacts/{quote(name)}?{MODE}"


def table_page(experiment: str, comparison: str) -> str:
    """Give the page with the saved table of the runs on one set of cases and folds."""
    return f"#/experiments/{experiment}/runs?{MODE}&viewStateShareKey={comparison}"


def version_page(name: str, version: str) -> str:
    """Give the page of a registered model's version."""
    return f"#/models/{quote(name, safe='')}/versions/{version}"


def address(uri: str, page: str) -> str:
    """Give a page's full address: on the store's server, or where `ui_command` will serve it."""
    return f"{redact(uri).rstrip('/') if uri.startswith('http') else LOCAL_UI}/{page}"


def ui_command(uri: str) -> str | None:
    """Give the command that starts the UI on this store, or None for a server."""
    if uri.startswith("http"):
        return None
    file = database_file(uri)
    if file and file.resolve() == Path("mlflow.db").resolve():
        return "mlflow ui"
    store = shlex.quote(uri) if redact(uri) == uri else '"$MLFLOW_TRACKING_URI"'
    return f"mlflow ui --backend-store-uri {store}"
