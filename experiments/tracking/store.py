"""The MLflow store: opening it, locking it, and reading runs and their files."""

import json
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
from mlflow.entities import LoggedModel, Run
from mlflow.exceptions import MlflowException
from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository
from mlflow.store.entities import PagedList

from experiments.tracking.database import empty_database, missing_database
from rockburst.store.connection import connect, database_file, tracking_uri
from rockburst.store.relocation import local_folder
from rockburst.tables.files import write_whole
from rockburst.task.definition import Task
from rockburst.task.digest import digest
from rockburst.task.loading import make_task, shipped_task

IDS_PER_QUERY = 250
REQUESTS_AT_ONCE = 4


@dataclass(frozen=True)
class Store:
    client: MlflowClient

    @classmethod
    def open(cls, create: bool = False) -> Self:
        """The store that MLFLOW_TRACKING_URI names. Only a sweep may create it."""
        if create and missing_database():
            with _lock("store"):
                if file := missing_database():
                    write_whole(file, empty_database())
        return cls(connect())

    @cached_property
    def experiments(self) -> list[str]:
        """The ids of all experiments, which is where searches look unless they name one."""
        return [each.experiment_id for each in every_page(self.client.search_experiments)]

    def lock(self, name: str) -> FileLock:
        """A lock that holds among this machine's processes."""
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
        """The matching runs, newest first."""
        experiments = [experiment] if experiment else self.experiments
        return every_page(partial(self.client.search_runs, experiments, condition))

    def tagged(self, tag: str, hashes: Iterable[str], experiment: str | None = None) -> list[Run]:
        conditions = (f"tags.{tag} = '{value}'" for value in hashes)
        return [run for condition in conditions for run in self.search(condition, experiment)]

    def runs(self, ids: list[str]) -> list[Run]:
        """The runs with these ids that have not been deleted."""
        return [run for part in _lists(ids) for run in self.search(f"attributes.run_id IN {part}")]

    def models(self, runs: list[Run]) -> list[LoggedModel]:
        """The models that these runs logged, or began to log, and that have not been deleted."""
        experiments = sorted({run.info.experiment_id for run in runs})
        search = partial(self.client.search_logged_models, experiments)
        parts = _lists([run.info.run_id for run in runs])
        searches = (partial(search, f"source_run_id IN {part}") for part in parts)
        return [model for each in searches for model in every_page(each)]

    def read(self, run: Run, name: str) -> bytes:
        if folder := local_folder(run.info.artifact_uri):
            return (folder / name).read_bytes()
        with TemporaryDirectory() as temporary:
            repository = get_artifact_repository(run.info.artifact_uri)
            return Path(repository.download_artifacts(name, temporary)).read_bytes()

    def read_json(self, run: Run, name: str) -> Any:
        return json.loads(self.read(run, name))

    def read_table(self, run: Run, name: str) -> pd.DataFrame:
        return pd.DataFrame(**self.read_json(run, name))


def model_of(run: Run) -> str | None:
    """The id of the model that the run logged."""
    logged = run.outputs.model_outputs if run.outputs else []
    return logged[0].model_id if logged else None


def task_of(store: Store, run: Run) -> Task:
    """What the run's table means. Runs of format 1 store no task, and all had the default one."""
    if "task" not in run.data.tags:
        return shipped_task()
    return make_task(store.read_json(run, "task.json"))


def every_page[Item](search: Callable[..., PagedList[Item]]) -> Iterator[Item]:
    """All that one of the client's `search_*` methods finds, and not only its first page."""
    token = None
    while True:
        page = search(page_token=token)
        yield from page
        if not (token := page.token):
            return


def table_file(table: pd.DataFrame) -> bytes:
    """A table as JSON, in the shape that `mlflow.load_table` reads."""
    # `orient="split"` gives the same, but leaves its index out one Python object at a time.
    rows = table.to_json(orient="values", double_precision=15)
    return f'{{"columns":{json.dumps(list(table))},"data":{rows}}}'.encode()


def json_file(value: Any) -> bytes:
    return json.dumps(value, indent=1, ensure_ascii=False).encode()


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
    uri = tracking_uri()
    if file := database_file(uri):
        return FileLock(f"{file}.{name}.lock")
    return FileLock(platformdirs.user_cache_path("rockburst") / f"{digest(uri)}.{name}.lock")
