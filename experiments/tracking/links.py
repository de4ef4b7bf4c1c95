"""Addresses of pages in MLflow's UI, and the command that starts it."""

import shlex
from pathlib import Path
from urllib.parse import quote

from rockburst.store.connection import database_file, redact

LOCAL_UI = "http://127.0.0.1:5000"
# The UI starts in its mode for language models, which has no table of runs.
MODE = "workflowType=machine_learning"


def run_page(experiment: str, run_id: str) -> str:
    return f"#/experiments/{experiment}/runs/{run_id}?{MODE}"


def table_page(experiment: str, comparison: str) -> str:
    """The table of the runs on one set of cases and folds, as `views.save_view` laid it out."""
    return f"#/experiments/{experiment}/runs?{MODE}&viewStateShareKey={comparison}"


def version_page(name: str, version: str) -> str:
    return f"#/models/{quote(name, safe='')}/versions/{version}"


def address(uri: str, page: str) -> str:
    """A page's full address: on the store's server, or where `ui_command` will serve it."""
    return f"{redact(uri).rstrip('/') if uri.startswith('http') else LOCAL_UI}/{page}"


def ui_command(uri: str) -> str | None:
    """What starts the UI on this store from the working folder. A server has its own."""
    if uri.startswith("http"):
        return None
    file = database_file(uri)
    if file and file.resolve() == Path("mlflow.db").resolve():
        return "mlflow ui"
    store = shlex.quote(uri) if redact(uri) == uri else '"$MLFLOW_TRACKING_URI"'
    return f"mlflow ui --backend-store-uri {store}"
