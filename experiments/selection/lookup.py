"""Reading what a user may have deleted from the store. Any other trouble is still an error."""

import json
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from mlflow.entities import Run
from mlflow.exceptions import MlflowException
from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository

from experiments.tracking.store import Store


def existing[Found](get: Callable[[str], Found], name: str) -> Found | None:
    """What one of the client's `get_…` methods returns, or None if there is no such thing."""
    try:
        return get(name)
    except MlflowException as error:
        if error.error_code != "RESOURCE_DOES_NOT_EXIST":
            raise
        return None


def live_run(store: Store, run_id: str | None) -> Run | None:
    run = existing(store.client.get_run, run_id) if run_id else None
    return run if run and run.info.lifecycle_stage == "active" else None


def run_file(store: Store, run: Run | None, name: str) -> bytes | None:
    if not run:
        return None
    return _unless_gone(run.info.artifact_uri, name, lambda: store.read(run, name))


def model_file(location: str, name: str) -> bytes | None:
    """One of the stored files of the model at this artifact URI."""
    uri = f"{location}/data/model"
    with TemporaryDirectory() as folder:
        download = get_artifact_repository(uri).download_artifacts
        return _unless_gone(uri, name, lambda: Path(download(name, folder)).read_bytes())


def parsed(content: bytes | None) -> Any:
    """The value in a JSON file, or None if the file is gone or damaged."""
    try:
        return json.loads(content or b"null")
    except ValueError:
        return None


def _unless_gone(uri: str, name: str, read: Callable[[], bytes]) -> bytes | None:
    try:
        return read()
    except MlflowException, OSError:
        if name in [file.path for file in get_artifact_repository(uri).list_artifacts()]:
            raise
        return None
