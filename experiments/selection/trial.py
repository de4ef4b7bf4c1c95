"""Whether a logged model loads in a new process and gives the probabilities that were scored."""

import sys
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

from mlflow.entities import Run
from mlflow.exceptions import MlflowException
from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository

from experiments.compute.helpers import DIED, TRIAL
from experiments.compute.provenance import code_hash
from experiments.selection.lookup import existing, live_run, parsed, run_file
from experiments.tracking.store import Store, model_of
from rockburst.errors import UserError
from rockburst.task.digest import digest

GONE = "its files are gone"
WRITTEN_BY_LOADING = {"__pycache__", "registered_model_meta"}


@dataclass(frozen=True)
class Verdict:
    fault: str | None
    """Why the model does not work, if it does not."""
    fingerprint: str = ""
    """A hash of its files and of the Python and libraries that it was tried with."""


def try_run(store: Store, run: Run) -> Verdict:
    model_id = model_of(run)
    model = model_id and existing(store.client.get_logged_model, model_id)
    return try_model(store, model.artifact_location) if model else Verdict(GONE)


def try_model(store: Store, location: str, passed: str | None = None) -> Verdict:
    """Try the model at this artifact URI, unless `passed` is still its fingerprint."""
    repository = get_artifact_repository(location)
    with TemporaryDirectory() as temporary:
        try:
            folder = Path(repository.download_artifacts("", temporary))
        except MlflowException, OSError:
            if repository.list_artifacts():  # a store that is down is not the model's fault
                raise
            return Verdict(GONE)
        if not (folder / "MLmodel").is_file():
            return Verdict(GONE)
        fingerprint = _fingerprint(folder)
        if fingerprint == passed:
            return Verdict(None, fingerprint)
        (cause,) = TRIAL.ask((str(folder), _expected(store, folder)), replies=1)
    if cause is DIED:
        raise UserError("The process that tries models has died. Repeat the command.")
    fault = cause and f"it does not load and predict in a new process ({cause})"
    return Verdict(fault, fingerprint)


def _expected(store: Store, folder: Path) -> dict[str, list] | None:
    """A few inputs, and the probabilities that they were given when the model was scored."""
    file = folder / "data" / "model" / "card.json"
    card = (file.is_file() and parsed(file.read_bytes())) or {}
    if card.get("format") == 1:  # it kept them with its run
        return parsed(run_file(store, live_run(store, card["run_id"]), "check.json"))
    return card.get("check")


def _fingerprint(folder: Path) -> str:
    names = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    files = {
        name.as_posix(): sha256((folder / name).read_bytes()).hexdigest()
        for name in names
        if WRITTEN_BY_LOADING.isdisjoint(name.parts)
    }
    return digest(files, sys.version, code_hash(("rockburst.serving",)))
