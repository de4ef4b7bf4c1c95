"""Fitting users' text into MLflow's limits on names and values."""

import re
from collections.abc import Mapping
from typing import Any

from mlflow.entities import Param, RunTag

from rockburst.store.connection import redact
from rockburst.task.digest import digest

DESCRIPTION = "mlflow.note.content"
TABLES = "mlflow.loggedArtifacts"
"""The tag that lists the files that the UI shows as tables, and that `mlflow.load_table` loads."""
MAX_NAME_LENGTH = 250
"""Of a key, and of a run's name, which PostgreSQL enforces and MLflow does not check."""
MAX_PARAM_LENGTH = 6000
MAX_TAG_LENGTH = 8000
# MLflow wants a key to read as a plain relative path, with no punctuation but `_ . - /`.
REFUSED_IN_A_KEY = re.compile(r"[^\w.\-/ ]|^[./]|/(?=[./]|$)")


def key(name: str) -> str:
    """Make the key under which a metric, param or tag is logged. Different names stay different.

    >>> key("importance.depth"), key("importance.RQD%")
    ('importance.depth', 'importance.RQD_25')
    """
    escaped = REFUSED_IN_A_KEY.sub(lambda refused: f"_{ord(refused[0]):02X}", name)
    return shorten(escaped)


def shorten(text: str, limit: int = MAX_NAME_LENGTH) -> str:
    """Cut a long text, and end it in a hash of the whole, so that long texts stay different."""
    if len(text) <= limit:
        return text
    ending = f"...{digest(text)[:8]}"
    return text[: limit - len(ending)] + ending


def model_name(run_name: str) -> str:
    """Name the run's logged model in a way that MLflow accepts, and that can stand in a URI."""
    return re.sub(r"[^\w+=-]", "_", shorten(run_name).replace("/", "-"))


def params(values: Mapping[str, Any]) -> list[Param]:
    """Make MLflow's params of these values, within its limits and without secrets."""
    return [Param(*pair) for pair in _fitted(values, MAX_PARAM_LENGTH).items()]


def tags(values: Mapping[str, Any]) -> list[RunTag]:
    """Make MLflow's tags of these values, within its limits and without secrets."""
    return [RunTag(*pair) for pair in tag_values(values).items()]


def tag_values(values: Mapping[str, Any]) -> dict[str, str]:
    """Give the same as `tags`, as a dictionary."""
    return _fitted(values, MAX_TAG_LENGTH)


def _fitted(values: Mapping[str, Any], limit: int) -> dict[str, str]:
    """Give these values as texts without secrets, cut to the limit, under valid keys."""
    return {key(name): shorten(redact(str(value)), limit) for name, value in values.items()}
