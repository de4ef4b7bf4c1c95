"""Reaching the MLflow store: fail within seconds, in plain words, and never show a password."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote, unquote

from rockburst.errors import UserError
from rockburst.store.relocation import relocate

if TYPE_CHECKING:
    from mlflow import MlflowClient

PROBE_SECONDS = 5
# People paste a password into a URI as it is, so it runs to the last @, whatever is in it.
LOGIN = re.compile(r"([\w+]+)://([^/:]*):(.*)@(.*)")
CREDENTIALS = re.compile(r"(?<=://)(?:[^/:\s]*:\S*|[^/\s]*)@")
SECRET = re.compile(
    r"""((?:password|secret|secret_access_key|token)(?:=|["']?: +))(?:".*?"|'.*?'|[^&\s'"]+)""",
    re.IGNORECASE,
)


def tracking_uri() -> str:
    """The store's URI. A server's login moves to MLflow's own variables, out of its messages."""
    import mlflow

    uri = mlflow.get_tracking_uri()
    if not (login := LOGIN.fullmatch(uri)):
        return uri
    scheme, user, password, address = login.groups()
    if scheme in ("http", "https"):
        os.environ["MLFLOW_TRACKING_USERNAME"] = unquote(user)
        os.environ["MLFLOW_TRACKING_PASSWORD"] = unquote(password)
        uri = f"{scheme}://{address}"
    else:
        uri = f"{scheme}://{user}:{quote(unquote(password), safe='')}@{address}"
    os.environ["MLFLOW_TRACKING_URI"] = uri
    return uri


def database_file(uri: str) -> Path | None:
    """The file of a SQLite store."""
    path = uri.removeprefix("sqlite:///")
    return Path(unquote(path.partition("?")[0])) if path != uri else None


def connect() -> MlflowClient:
    """A client of a store that exists and answers. A local one follows its folder if that moved."""
    from mlflow import MlflowClient

    uri = tracking_uri()
    if file := database_file(uri):
        if not file.exists():
            raise UserError(
                f"There is no store at {file}. Run a sweep in this folder first, "
                "or set MLFLOW_TRACKING_URI."
            )
        relocate(file)
    elif uri.startswith("http"):
        _probe_server(uri)
    elif uri.startswith(("postgresql", "mysql")):
        _probe_database(uri)
    elif not re.match(r"[\w+-]+://|databricks", uri):
        raise UserError(
            "MLFLOW_TRACKING_URI must start with http://, https://, sqlite:/// or the scheme of "
            "another database."
        )
    return MlflowClient(uri)


def redact(text: str) -> str:
    """The text without the logins in its URIs, or the values of settings named as secrets."""
    return SECRET.sub(r"\1", CREDENTIALS.sub("", text))


@contextmanager
def explained() -> Iterator[None]:
    """Turn trouble with the store or the disk into a `UserError`."""
    try:
        yield
    except Exception as error:
        origins = {kind.__module__.partition(".")[0] for kind in type(error).__mro__}
        if origins & {"mlflow", "sqlalchemy", "requests"} and "mlflow" in sys.modules:
            lines = [_store_trouble(error), *getattr(error, "__notes__", [])]
            raise UserError(redact("\n".join(lines))) from None
        if isinstance(error, OSError):
            raise UserError(redact(str(error))) from None
        raise


def _store_trouble(error: Exception) -> str:
    import requests

    cut_off = requests.exceptions.ChunkedEncodingError
    uri, silence = tracking_uri(), (requests.ConnectionError, requests.Timeout, cut_off)
    if isinstance(error, silence) or isinstance(error.__context__, silence):
        return f"The MLflow server at {uri} stopped answering."
    cause = str(error).strip().partition("\n")[0]
    if getattr(error, "error_code", None) == "PERMISSION_DENIED":
        return f"The MLflow server at {uri} does not let this account do that ({cause})."
    return f"The store at {uri} failed: {cause}"


def _probe_database(uri: str) -> None:
    """MLflow would retry a database that is down for two minutes."""
    import sqlalchemy

    try:
        engine = sqlalchemy.create_engine(uri, connect_args={"connect_timeout": PROBE_SECONDS})
    except ImportError as error:
        raise UserError(
            f"The database driver {error.name} is not installed. The extra `server` has one for "
            "postgresql+psycopg2://."
        ) from None
    engine.connect().close()
    engine.dispose()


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
