"""Which stored models load in a new process and give the probabilities that were scored."""

import re
import sys
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from hashlib import sha256
from importlib import metadata
from pathlib import Path

from mlflow.entities import LoggedModel, Run
from mlflow.entities.model_registry import ModelVersion

from experiments.compute.load_check import LoadCheck, check_model
from experiments.config.provenance import code_hash
from experiments.selection.aliases import Registered
from experiments.selection.versions import RunOrVersion, model_uri
from experiments.tracking.lookup import downloaded, existing, live_run, parsed, run_file
from experiments.tracking.old_runs import check_rows
from experiments.tracking.reuse import retire
from rockburst.task.digest import digest

GONE = LoadCheck("damaged", "its files are gone")
NOT_FOUND = ("it fails with FileNotFoundError", "it fails with ModuleNotFoundError")
"""How a cause begins if the machine has the model's libraries, but a file or module is missing."""
WRITTEN_BY_LOADING = {"__pycache__", "registered_model_meta"}


@dataclass
class LoadChecks:
    """Checks each model at most once, and a version only if it changed since it last passed."""

    model: Registered
    _results: dict[str, LoadCheck] = field(default_factory=dict)
    _fingerprints: dict[str, str] = field(default_factory=dict)

    @property
    def damaged(self) -> dict[str, str]:
        """By model URI, why each model that was checked would not work on any machine."""
        return self._causes("damaged")

    @property
    def unavailable(self) -> dict[str, str]:
        """By model URI, what this machine lacks to load each model that was checked."""
        return self._causes("unavailable")

    def check(self, model: RunOrVersion) -> LoadCheck:
        """Load a run's or a version's model in a new process, and say whether it works."""
        uri = model_uri(model)
        if uri not in self._results:
            if isinstance(model, Run):
                self._results[uri] = self._check_run(model)
            else:
                self._results[uri] = self._check_version(model)
        return self._results[uri]

    def fingerprint(self, model: RunOrVersion) -> str:
        """Give the hash of a checked model's files, and of what it was checked with."""
        return self._fingerprints[model_uri(model)]

    def _causes(self, status: str) -> dict[str, str]:
        """Give, by model URI, the cause of each check so far that ended with this status."""
        return {uri: check.cause for uri, check in self._results.items() if check.status == status}

    def _check_run(self, run: Run) -> LoadCheck:
        """Check that the model that a run logged is still there, loads and predicts."""
        logged = self._logged_model(run)
        return self._check_files(run, logged.artifact_location, run) if logged else GONE

    def _check_version(self, version: ModelVersion) -> LoadCheck:
        """Check a registered version's model. Tag it if it works; retire its run if damaged."""
        run = live_run(self.model.store, version.run_id)
        check = self._check_files(version, self.model.location(version), run)
        if check.status == "works":
            self.model.tag(version, checked=self.fingerprint(version))
        if check.status == "damaged" and run and model_uri(run) == version.source:
            retire(self.model.store, run)
        return check

    def _check_files(self, model: RunOrVersion, location: str, run: Run | None) -> LoadCheck:
        """Fetch a model's files and load them in a new process, unless they passed before."""
        with downloaded(location) as folder:
            if not folder or not (folder / "MLmodel").is_file():
                return self._gone_or_out_of_sight(model)
            fingerprint = self._fingerprints[model_uri(model)] = _fingerprint(folder)
            if isinstance(model, ModelVersion) and model.tags.get("checked") == fingerprint:
                return LoadCheck("works", "")
            expected = check_rows(run, partial(run_file, self.model.store, run)) if run else None
            check = check_model(folder, parsed(expected))
        # A new run was fitted on this machine, so what it cannot find lay in the user's own folder.
        not_self_contained = isinstance(model, Run) and check.cause.startswith(NOT_FOUND)
        if check.status == "damaged" or not_self_contained:
            cause = f"it does not load and predict in a new process ({check.cause})"
            return LoadCheck("damaged", cause)
        return check

    def _gone_or_out_of_sight(self, model: RunOrVersion) -> LoadCheck:
        """Tell a model whose files were deleted from one whose folder this machine lacks."""
        logged = self._logged_model(model)
        absent = self.model.store.absent_folder(logged.experiment_id) if logged else None
        if absent:
            return LoadCheck("unavailable", f"its files are kept in {absent}, which is not there")
        return GONE

    def _logged_model(self, model: RunOrVersion) -> LoggedModel | None:
        """Find MLflow's record of the model behind a run or version, or give None."""
        model_id = model_uri(model).removeprefix("models:/")
        if not model_id.startswith("m-"):
            return None
        return existing(self.model.store.client.get_logged_model, model_id)


def _fingerprint(folder: Path) -> str:
    """Hash a model's files with this machine's Python, its libraries and the code that loads it."""
    names = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    files = {
        name.as_posix(): sha256((folder / name).read_bytes()).hexdigest()
        for name in names
        if WRITTEN_BY_LOADING.isdisjoint(name.parts)
    }
    installed = {}
    if "requirements.txt" in files:
        requirements = (folder / "requirements.txt").read_text("utf-8", errors="replace")
        for library in re.findall(r"^\w[\w.-]*", requirements, re.MULTILINE):
            with suppress(metadata.PackageNotFoundError):
                installed[library] = metadata.version(library)
    return digest(files, installed, sys.version, code_hash(("rockburst.serving",)))
