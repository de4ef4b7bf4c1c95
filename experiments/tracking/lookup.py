"""Reading what a user may have deleted from the store. Any other trouble is still an error."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from mlflow.artifacts import download_artifacts, list_artifacts
from mlflow.entities import Run
from mlflow.exceptions import MlflowException

from experiments.tracking.old_runs import current_run
from experiments.tracking.store import Store
from rockburst.store.errors import ModelError
from rockburst.store.formats import read_model_files


def existing[Found](get: Callable[[str], Found], name: str) -> Found | None:
    """Call one of the client's `get_…` methods, and give None if there is no such thing."""
    try:
        return get(name)
    except MlflowException as error:
        if error.error_code != "RESOURCE_DOES_NOT_EXIST":
            raise
        return None


def live_run(store: Store, run_id: str | None) -> Run | None:
    """Find the run with this id, unless it was deleted."""
    run = existing(store.client.get_run, run_id) if run_id else None
    return current_run(run) if run and run.info.lifecycle_stage == "active" else None


def run_file(store: Store, run: Run | None, name: str) -> bytes | None:
    """Read one of a run's files, or give None if the run or the file is gone."""
    if not run:
        return None
    try:
        return store.read(run, name)
    except MlflowException, OSError:
        if name in [file.path for file in store.client.list_artifacts(run.info.run_id)]:
            raise
        return None


@contextmanager
def downloaded(location: str) -> Iterator[Path | None]:
    """Give a temporary copy of the folder at this artifact URI, or None if its files are gone."""
    with TemporaryDirectory() as temporary:
        try:
            folder = Path(download_artifacts(location, dst_path=temporary))
        except MlflowException, OSError:
            if list_artifacts(location):  # A store that is down raises an error here too.
                raise
            folder = None
        yield folder


def model_card(location: str) -> dict[str, Any]:
    """Read the card of the model at this artifact URI. It is empty if it is gone or damaged."""
    with downloaded(location) as folder:
        file = folder / "data" / "model" / "card.json" if folder else None
        return (parsed(file.read_bytes()) or {}) if file and file.is_file() else {}


def model_cases(location: str) -> bytes | None:
    """Read the training cases of the model at this artifact URI, as CSV, if they can be read."""
    with downloaded(location) as folder:
        try:
            return read_model_files(folder)["cases.csv"] if folder else None
        except ModelError:
            return None


def parsed(content: bytes | None) -> Any:
    """Parse a JSON file, or give None if the file is gone or damaged."""
    try:
        return json.loads(content or b"null")
    except ValueError:
        return None
