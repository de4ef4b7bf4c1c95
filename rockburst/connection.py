"""Reaching the MLflow store: fail within seconds, in plain words, and never show a password."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlsplit

from rockburst.errors import UserError

if TYPE_CHECKING:
    from mlflow import MlflowClient

PROBE_SECONDS = 5
CREDENTIALS = re.compile(r"(?<=://)[^/\s]*@|(?<=password=)[^&\s]+")


def tracking_uri() -> str:
    """The store's URI. A server's login moves to MLflow's own variables, out of its messages."""
    import mlflow

    uri = mlflow.get_tracking_uri()
    parts = urlsplit(uri)
    if parts.scheme in ("http", "https") and parts.password:
        os.environ["MLFLOW_TRACKING_USERNAME"] = unquote(parts.username or "")
        os.environ["MLFLOW_TRACKING_PASSWORD"] = unquote(parts.password)
        os.environ["MLFLOW_TRACKING_URI"] = uri = redact(uri)
    return uri


def database_file(uri: str) -> Path | None:
    """The file of a SQLite store."""
    path = uri.removeprefix("sqlite:///")
    return Path(unquote(path.partition("?")[0])) if path != uri else None


def connect() -> "MlflowClient":
    """A client of a store that exists and answers."""
    from mlflow import MlflowClient

    uri = tracking_uri()
    if file := database_file(uri):
        if not file.exists():
            raise UserError(
                f"There is no store at {file}. Run a sweep in this folder first, "
                "or set MLFLOW_TRACKING_URI."
            )
    elif uri.startswith("http"):
        _probe_server(uri)
    elif uri.startswith(("postgresql", "mysql")):
        import sqlalchemy

        # MLflow would retry a database that is down for two minutes.
        timeout = {"connect_timeout": PROBE_SECONDS}
        sqlalchemy.create_engine(uri, connect_args=timeout).connect().close()
    return MlflowClient(uri)


def redact(text: str) -> str:
    return CREDENTIALS.sub("", text)


@contextmanager
def explained() -> Iterator[None]:
    """Turn trouble with the store or the disk into a `UserError`."""
    try:
        yield
    except Exception as error:
        origins = {kind.__module__.partition(".")[0] for kind in type(error).__mro__}
        if origins & {"mlflow", "sqlalchemy", "requests"} and "mlflow" in sys.modules:
            cause = f"The store at {tracking_uri()} failed: {str(error).strip().splitlines()[0]}"
            raise UserError(redact(cause)) from None
        if isinstance(error, OSError):
            raise UserError(redact(str(error))) from None
        raise


def _probe_server(uri: str) -> None:
    from mlflow.exceptions import MlflowException
    from mlflow.utils.credentials import get_default_host_creds
    from mlflow.utils.rest_utils import http_request

    # Later requests ride out a short outage. MLflow's default would wait for four minutes.
    os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "3")
    try:
        answer = http_request(
            get_default_host_creds(uri),
            "/api/2.0/mlflow/experiments/search",
            "GET",
            params={"max_results": 1},
            max_retries=0,
            timeout=PROBE_SECONDS,
        )
    except MlflowException:
        raise UserError(f"The MLflow server at {uri} does not answer. Is it running?") from None
    if answer.status_code == 401:
        raise UserError(
            f"The MLflow server at {uri} refused the user name or password. "
            "Set MLFLOW_TRACKING_USERNAME and MLFLOW_TRACKING_PASSWORD."
        )
    if not answer.ok:
        raise UserError(f"The MLflow server at {uri} answered with HTTP {answer.status_code}.")
