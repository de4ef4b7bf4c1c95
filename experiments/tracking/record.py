"""The parent run of a sweep, and the record that it keeps of its points."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from typing import Any

from mlflow.entities import Run
from mlflow.exceptions import MlflowException

from experiments.config.grid import Grid
from experiments.tracking.artifacts import Uploader
from experiments.tracking.experiment import open_experiment
from experiments.tracking.store import Store, json_file
from rockburst.digest import digest
from rockburst.errors import UserError

FILE = "sweep.json"


@dataclass
class Record:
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


@contextmanager
def parent_run(store: Store, grid: Grid) -> Iterator[tuple[Run, Record]]:
    """The same points get the same parent. Under `mlflow run`, it is the project's run."""
    client, name = store.client, grid.settings["experiment"]
    key = digest(name, sorted(point.key for point in grid.points))
    given = os.environ.get("MLFLOW_RUN_ID")
    with store.lock("store"):
        experiment = client.get_run(given).info.experiment_id if given else open_experiment(client)
        found = store.tagged("sweep", [key], experiment)
        if given:
            run = client.get_run(given)
            client.set_tag(given, "sweep", key)
        else:
            title = f"sweep {' '.join(grid.arguments)}"[:200].strip()
            run = found[0] if found else client.create_run(experiment, None, {"sweep": key}, title)
        for earlier in found:
            if earlier.info.status == "RUNNING" and earlier.info.run_id != run.info.run_id:
                client.set_terminated(earlier.info.run_id, "KILLED")
    record = Record(grid.arguments, name, grid.preset, grid.notices)
    try:
        yield run, record
        Uploader().put(run.info.artifact_uri, {FILE: json_file(asdict(record))})
        client.set_tag(run.info.run_id, "recorded", "true")
        client.set_terminated(run.info.run_id, "FAILED" if record.failed else "FINISHED")
    except BaseException as error:
        error.add_note("Finished fits are in the cache. The same command carries on from here.")
        status = "KILLED" if isinstance(error, KeyboardInterrupt) else "FAILED"
        if run.info.status != "FINISHED" and not isinstance(error, MlflowException):
            with suppress(MlflowException):
                client.set_terminated(run.info.run_id, status)
        raise


def find_sweep(store: Store, run_id: str | None = None) -> tuple[Run, Record]:
    """The parent run with this id, or else the one that ended last, with its record."""
    parents = [
        run for run in store.search("tags.recorded = 'true'") if run_id in (None, run.info.run_id)
    ]
    if not parents:
        which = f"with the id {run_id}" if run_id else "yet"
        raise UserError(f"This store has no completed sweep {which}.")
    parent = max(parents, key=lambda run: run.info.end_time or 0)
    return parent, Record(**store.read_json(parent, FILE))
