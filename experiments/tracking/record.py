"""The parent run of a sweep, and the record that it keeps of its points."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from typing import Any

import yaml
from mlflow.entities import Run
from mlflow.exceptions import MlflowException

from experiments.config.grid import Grid
from experiments.tracking import names
from experiments.tracking.artifacts import has_files, put_files
from experiments.tracking.experiment import describe_experiment, open_experiment
from experiments.tracking.store import Store, json_file
from rockburst.errors import UserError
from rockburst.store.connection import redact
from rockburst.task.digest import digest

FILE = "sweep.json"
REPORT = "report.html"
RERUN = "rerun"
"""The parent's folder of the user's own config files. The command runs in a copy of it."""


@dataclass
class Record:
    """What a sweep was asked to do and what it did. Its parent run keeps this as `FILE`."""

    arguments: list[str]
    experiment: str | None
    preset: dict[str, Any]
    notices: list[str]
    runs: list[str] = field(default_factory=list)
    """The id of each finished run, reused ones too."""
    comparisons: list[str] = field(default_factory=list)
    """The `comparison` tags of those runs: equal for equal cases and folds."""
    skipped: dict[str, str] = field(default_factory=dict)
    """By the point's name, the reason."""
    failed: dict[str, str] = field(default_factory=dict)
    promotion: list[str] = field(default_factory=list)
    """What promotion did, in sentences."""

    # A record of format 1 has none of these.
    decisions: list[dict[str, Any]] = field(default_factory=list)
    """What promotion did, for `Decision.from_dict`."""
    command: str | None = None
    files: list[str] = field(default_factory=list)
    """The names of the files under `RERUN`."""
    versions: dict[str, str] = field(default_factory=dict)
    commit: str | None = None

    @property
    def succeeded(self) -> bool:
        """Whether some point has a finished run, and none failed."""
        return bool(self.runs) and not self.failed


@contextmanager
def parent_run(store: Store, grid: Grid) -> Iterator[tuple[Run, Record]]:
    """Open the sweep's run, with an empty record that is stored when the block ends."""
    client, origin = store.client, grid.origin
    record = Record(
        arguments=list(map(redact, grid.arguments)),
        experiment=grid.settings["experiment"],
        preset=yaml.safe_load(redact(yaml.safe_dump(grid.preset, sort_keys=False))),
        notices=grid.notices,
        command=redact(origin.command),
        files=list(origin.files),
        versions=origin.versions,
        commit=origin.commit,
    )
    run = _open_parent(store, grid, record)
    try:
        yield run, record
        files = {f"{RERUN}/{name}": redact(text).encode() for name, text in origin.files.items()}
        put_files(store, run.info, {FILE: json_file(asdict(record)), **files})
        tags = {"recorded": "true", "command": record.command}
        tags |= {"mlflow.source.git.commit": origin.commit} if origin.commit else {}
        client.log_batch(run.info.run_id, tags=names.tags(tags))
        client.set_terminated(run.info.run_id, "FINISHED" if record.succeeded else "FAILED")
    except BaseException as error:
        error.add_note("Finished fits are in the cache. The same command carries on from here.")
        status = "KILLED" if isinstance(error, KeyboardInterrupt) else "FAILED"
        if run.info.status != "FINISHED" and not isinstance(error, MlflowException):
            with suppress(MlflowException):
                client.set_terminated(run.info.run_id, status)
        raise


def _open_parent(store: Store, grid: Grid, record: Record) -> Run:
    """Find or create the MLflow run that holds the sweep's runs.

    The same combinations get the same parent. Under `mlflow run`, it is the project's run.
    """
    client = store.client
    key = digest(record.experiment, sorted(point.key for point in grid.points))
    with store.lock("store"):
        given = os.environ.get("MLFLOW_RUN_ID")
        if given:
            run = client.get_run(given)
            _check_folder(store, run.info.experiment_id)
            describe_experiment(client, client.get_experiment(run.info.experiment_id))
            found = store.tagged("sweep", [key], run.info.experiment_id)
            client.set_tag(given, "sweep", key)
        else:
            experiment = open_experiment(client)
            _check_folder(store, experiment)
            title = names.shorten(" ".join(["sweep", *record.arguments]))
            found = store.tagged("sweep", [key], experiment)
            run = found[0] if found else client.create_run(experiment, None, {"sweep": key}, title)
        for earlier in found:
            if earlier.info.status == "RUNNING" and earlier.info.run_id != run.info.run_id:
                client.set_terminated(earlier.info.run_id, "KILLED")
    return run


def _check_folder(store: Store, experiment: str) -> None:
    """Stop if the experiment's files are out of sight, or its runs would be taken for deleted."""
    folder = store.absent_folder(experiment)
    if folder and next(store.search("tags.recorded = 'true'", experiment), None):
        raise UserError(
            f"The files of this experiment's runs are kept in {folder}, which is not there. "
            "Mount or restore it. If they are lost for good, create the empty folder, or set "
            "MLFLOW_EXPERIMENT_NAME to a new name."
        )


def completed_sweeps(store: Store) -> list[Run]:
    """Find the parent runs that have a record, the one that ended last first."""
    return sorted(store.search("tags.recorded = 'true'"), key=ended, reverse=True)


def ended(parent: Run) -> int:
    """Give the time at which a sweep ended, in milliseconds."""
    return parent.info.end_time or parent.info.start_time


def find_sweep(store: Store, run_id: str | None = None) -> tuple[Run, Record]:
    """Find the parent run with this id, or else the one that ended last, with its record.

    If MLFLOW_EXPERIMENT_NAME is set, the last one is looked for in that experiment alone.
    """
    parents, which = completed_sweeps(store), "yet"
    name = os.environ.get("MLFLOW_EXPERIMENT_NAME")
    if run_id:
        parents = [run for run in parents if run.info.run_id == run_id]
        which = f"with the id {run_id}"
    elif name:
        experiment = store.client.get_experiment_by_name(name)
        number = experiment.experiment_id if experiment else None
        parents = [run for run in parents if run.info.experiment_id == number]
        which = f"in the experiment {name}"
    if not parents:
        raise UserError(f"This store has no completed sweep {which}.")
    parent = parents[0]
    absent = store.absent_folder(parent.info.experiment_id)
    if absent:
        raise UserError(f"The sweep's files are kept in {absent}, which is not there.")
    if not has_files(parent.info.artifact_uri, [FILE]):
        raise UserError(f"The files of `{parent.info.run_name}` are gone. Repeat that sweep.")
    return parent, Record(**store.read_json(parent, FILE))
