"""The MLflow store: opening it, locking it, and reading runs and their files."""

import json
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import pandas as pd
import platformdirs
from filelock import FileLock
from mlflow import MlflowClient
from mlflow.artifacts import download_artifacts
from mlflow.entities import LoggedModel, Run
from mlflow.exceptions import MlflowException

from experiments.tracking.database import empty_database
from experiments.tracking.old_runs import current_file, current_run
from rockburst.store.connection import connect, database_file, tracking_uri
from rockburst.store.relocation import FOLDER, local_folder
from rockburst.tables.files import write_whole
from rockburst.task.definition import Task
from rockburst.task.digest import digest
from rockburst.task.loading import make_task

IDS_PER_QUERY = 250
REQUESTS_AT_ONCE = 4
SCORED_TAGS = {"comparison", "recipe", "model", "dataset", "data_hash"}


@dataclass(frozen=True)
class Store:
    """An MLflow store, with the searches and reads that the commands share."""

    client: MlflowClient

    @classmethod
    def open(cls, create: bool = False) -> Self:
        """Open the store that MLFLOW_TRACKING_URI names. Only a sweep may create it."""
        file = database_file(tracking_uri())
        if create and file and not file.exists():
            with _lock("store"):
                if not file.exists():
                    write_whole(file, empty_database())
        return cls(connect())

    @cached_property
    def experiments(self) -> list[str]:
        """The ids of all experiments, which is where searches look unless they name one."""
        return [each.experiment_id for each in every_page(self.client.search_experiments)]

    def lock(self, name: str) -> FileLock:
        """Make a lock that holds among this machine's processes."""
        return _lock(name)

    def map[Item, Value](
        self, function: Callable[[Item], Value], items: Iterable[Item]
    ) -> list[Value]:
        """Call a function that uses the store on each item, several at once over a network."""
        if database_file(self.client.tracking_uri):
            return list(map(function, items))
        with ThreadPoolExecutor(REQUESTS_AT_ONCE) as threads:
            return list(threads.map(function, items))

    def search(self, condition: str, experiment: str | None = None) -> Iterator[Run]:
        """Find the runs that match an MLflow filter, newest first."""
        experiments = [experiment] if experiment else self.experiments
        runs = every_page(partial(self.client.search_runs, experiments, condition))
        return map(current_run, runs)

    def tagged(self, tag: str, hashes: Iterable[str], experiment: str | None = None) -> list[Run]:
        """Find the runs in which this tag has one of these values."""
        conditions = (f"tags.{tag} = '{value}'" for value in hashes)
        return [run for condition in conditions for run in self.search(condition, experiment)]

    def runs(self, ids: list[str]) -> list[Run]:
        """Find the runs with these ids that have not been deleted."""
        return [run for part in _lists(ids) for run in self.search(f"attributes.run_id IN {part}")]

    def models(self, runs: list[Run]) -> list[LoggedModel]:
        """Find the models that these runs logged or began to log, unless they were deleted."""
        experiments = sorted({run.info.experiment_id for run in runs})
        search = partial(self.client.search_logged_models, experiments)
        parts = _lists([run.info.run_id for run in runs])
        searches = (partial(search, f"source_run_id IN {part}") for part in parts)
        return [model for each in searches for model in every_page(each)]

    def read(self, run: Run, name: str) -> bytes:
        """Read one of a run's files."""
        return current_file(run, name, partial(self._read_as_stored, run, name))

    def _read_as_stored(self, run: Run, name: str) -> bytes:
        """Read one of a run's files from disk or the server, without updating its format."""
        folder = local_folder(run.info.artifact_uri)
        if folder:
            return (folder / name).read_bytes()
        with TemporaryDirectory() as temporary:
            path = download_artifacts(f"{run.info.artifact_uri}/{name}", dst_path=temporary)
            return Path(path).read_bytes()

    def read_json(self, run: Run, name: str) -> Any:
        """Read the value in one of a run's JSON files."""
        return json.loads(self.read(run, name))

    def read_table(self, run: Run, name: str) -> pd.DataFrame:
        """Read one of a run's tables."""
        return pd.DataFrame(**self.read_json(run, name))

    def absent_folder(self, experiment_id: str) -> Path | None:
        """Give the folder of an experiment's files, if it is one that this machine cannot see.

        It may be on a disk that is not mounted, so its files must not be taken for deleted. Only
        a folder that is missing from beside its own SQLite database counts as deleted.
        """
        folder = local_folder(self.client.get_experiment(experiment_id).artifact_location)
        if not folder or folder.is_dir():
            return None
        file = database_file(self.client.tracking_uri)
        if file and folder.parent == file.resolve().with_name(FOLDER):
            return None
        return folder


def is_scored(run: Run) -> bool:
    """Say whether this is a finished run of one of our models. A store may hold others' too."""
    return run.info.status == "FINISHED" and run.data.tags.keys() >= SCORED_TAGS


def model_of(run: Run) -> str | None:
    """Give the id of the model that the run logged."""
    logged = run.outputs.model_outputs if run.outputs else []
    return logged[0].model_id if logged else None


def task_of(store: Store, run: Run) -> Task:
    """Read the run's task."""
    return make_task(store.read_json(run, "task.json"))


def every_page(search: Callable[..., Any]) -> Iterator[Any]:
    """Yield all that one of the client's `search_*` methods finds, not only its first page."""
    token = None
    while True:
        page = search(page_token=token)
        yield from page
        token = page.token
        if not token:
            return


def table_file(table: pd.DataFrame) -> bytes:
    """Encode a table as JSON, in the shape that `mlflow.load_table` reads."""
    # `orient="split"` gives the same, but leaves its index out one Python object at a time.
    rows = table.to_json(orient="values", double_precision=15)
    return f'{{"columns":{json.dumps(list(table))},"data":{rows}}}'.encode()


def json_file(value: Any) -> bytes:
    """Encode a value as JSON that a person can read."""
    return json.dumps(value, indent=1, ensure_ascii=False).encode()


def now() -> int:
    """Give the time as MLflow keeps it, in milliseconds."""
    return time.time_ns() // 1_000_000


@contextmanager
def already_there() -> Iterator[None]:
    """Let another machine win the race to create something."""
    try:
        yield
    except MlflowException as error:
        if error.error_code != "RESOURCE_ALREADY_EXISTS":
            raise


def _lists(ids: list[str]) -> Iterator[str]:
    """The ids as lists for a query's `IN`, each short enough for any database."""
    for start in range(0, len(ids), IDS_PER_QUERY):
        yield f"({', '.join(map(repr, ids[start : start + IDS_PER_QUERY]))})"


def _lock(name: str) -> FileLock:
    """Make a named file lock for the store: beside its database, or in the user's cache."""
    uri = tracking_uri()
    file = database_file(uri)
    if file:
        return FileLock(f"{file}.{name}.lock")
    return FileLock(platformdirs.user_cache_path("rockburst") / f"{digest(uri)}.{name}.lock")
