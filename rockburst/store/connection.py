"""Reaching the MLflow store: fail within seconds, in plain words, and never show a password."""

import errno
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
    """Give the store's URI. A server's login moves to MLflow's variables, out of its messages."""
    import mlflow

    uri = mlflow.get_tracking_uri()
    login = LOGIN.fullmatch(uri)
    if not login:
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
    """Give the file of a SQLite store, or None for any other kind of store."""
    path = uri.removeprefix("sqlite:///")
    return Path(unquote(path.partition("?")[0])) if path != uri else None


def connect() -> MlflowClient:
    """Connect to a store that exists and answers. A local one follows its folder if that moved."""
    from mlflow import MlflowClient

    uri = tracking_uri()
    file = database_file(uri)
    if file:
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
    """Remove from a text the logins in its URIs, and the values of settings named as secrets."""
    return SECRET.sub(r"\1", CREDENTIALS.sub("", text))


@contextmanager
def explained() -> Iterator[None]:
    """Turn trouble with the store or the disk into a `UserError`."""
    try:
        yield
    except Exception as error:
        origins = {kind.__module__.partition(".")[0] for kind in type(error).__mro__}
        if _disk_is_full(error):
            trouble = "The disk is full. Free some space, and repeat the command."
        elif origins & {"mlflow", "sqlalchemy", "requests"} and "mlflow" in sys.modules:
            trouble = _store_trouble(error)
        elif isinstance(error, OSError):
            trouble = str(error)
        else:
            raise
        raise UserError(redact("\n".join([trouble, *getattr(error, "__notes__", [])]))) from None


def _disk_is_full(error: BaseException | None) -> bool:
    """Tell whether a full disk caused this error, or any of the errors that led to it."""
    if error is None or isinstance(error, UserError):
        return False
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return True
    if getattr(error, "sqlite_errorname", None) == "SQLITE_FULL":
        return True
    return _disk_is_full(error.__cause__ or error.__context__)


def _store_trouble(error: Exception) -> str:
    """Word an error from the MLflow server or its database as a message for the user."""
    import requests

    cut_off = requests.exceptions.ChunkedEncodingError
    uri, silence = tracking_uri(), (requests.ConnectionError, requests.Timeout, cut_off)
    if isinstance(error, silence) or isinstance(error.__context__, silence):
        return f"The MLflow server at {uri} stopped answering."
    cause = str(error).strip().partition("\n")[0]
    match getattr(error, "error_code", None):
        case "UNAUTHENTICATED":
            return (
                f"The MLflow server at {uri} refused the user name or password. "
                "Set MLFLOW_TRACKING_USERNAME and MLFLOW_TRACKING_PASSWORD."
            )
        case "PERMISSION_DENIED":
            return f"The MLflow server at {uri} does not let this account do that ({cause})."
    return f"The store at {uri} failed: {cause}"


def _probe_database(uri: str) -> None:
    """Fail at once if the database is unreachable. MLflow would retry for two minutes."""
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
    """Fail at once if the server is unreachable. MLflow would retry for four minutes."""
    import requests

    # MLflow repeats a later request only where that is safe. One that creates a run is not
    # repeated after a proxy's 502, since it may have been carried out. The command then stops.
    os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "3")
    try:
        status = requests.get(f"{uri.rstrip('/')}/health", timeout=PROBE_SECONDS).status_code
    except requests.exceptions.SSLError:
        return  # It answers, and MLflow's own settings say which certificates to trust.
    except requests.RequestException:
        raise UserError(f"The MLflow server at {uri} does not answer. Is it running?") from None
    if status >= 500:
        raise UserError(f"The MLflow server at {uri} answered with HTTP {status}.")
