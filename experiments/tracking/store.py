"""The MLflow store: opening it, locking it, and reading runs and their files."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pandas as pd
import platformdirs
from filelock import FileLock
from mlflow import MlflowClient
from mlflow.entities import Run
from mlflow.exceptions import MlflowException
from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository

from rockburst.connection import connect, database_file, tracking_uri
from rockburst.digest import digest
from rockburst.errors import UserError

IDS_PER_QUERY = 250


@dataclass(frozen=True)
class Store:
    client: MlflowClient

    @classmethod
    def open(cls, create: bool = False) -> Self:
        file = database_file(tracking_uri())
        if create and file and not file.exists():
            with _lock("store"):
                if not file.exists():
                    _create_database(file)
        return cls(connect())

    @property
    def experiment_name(self) -> str:
        return os.environ.get("MLFLOW_EXPERIMENT_NAME", "rockburst")

    @cached_property
    def experiments(self) -> list[str]:
        """Every experiment is searched, because `mlflow run` chooses its own."""
        return [experiment.experiment_id for experiment in self.client.search_experiments()]

    def experiment(self) -> str:
        """The id of the experiment that new sweeps go to."""
        name = self.experiment_name
        if not self.client.get_experiment_by_name(name):
            with already_there():
                self.client.create_experiment(name)
        experiment = self.client.get_experiment_by_name(name)
        assert experiment
        if experiment.lifecycle_stage != "active":
            raise UserError(
                f"The experiment {name} was deleted. Run `mlflow experiments restore -x "
                f"{experiment.experiment_id}`, or set MLFLOW_EXPERIMENT_NAME."
            )
        return experiment.experiment_id

    def lock(self, name: str) -> FileLock:
        return _lock(name)

    def search(self, condition: str) -> Iterator[Run]:
        """The matching runs, newest first."""
        token = None
        while True:
            page = self.client.search_runs(self.experiments, condition, page_token=token)
            yield from page
            if not (token := page.token):
                return

    def tagged(self, tag: str, hashes: Iterable[str]) -> list[Run]:
        return [run for value in hashes for run in self.search(f"tags.{tag} = '{value}'")]

    def runs(self, ids: list[str]) -> list[Run]:
        """The runs with these ids that have not been deleted."""
        parts = (ids[at : at + IDS_PER_QUERY] for at in range(0, len(ids), IDS_PER_QUERY))
        listed = (", ".join(map(repr, part)) for part in parts)
        return [run for text in listed for run in self.search(f"attributes.run_id IN ({text})")]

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


def table_file(table: pd.DataFrame) -> bytes:
    """A table as JSON, in the shape that `mlflow.load_table` reads."""
    return table.to_json(orient="split", index=False, double_precision=15).encode()


def json_file(value: Any) -> bytes:
    return json.dumps(value, indent=1, ensure_ascii=False).encode()


def local_folder(artifact_uri: str) -> Path | None:
    parts = urlsplit(artifact_uri)
    if parts.scheme == "file":
        return Path(url2pathname(parts.path))
    return None if parts.scheme else Path(artifact_uri)


@contextmanager
def already_there() -> Iterator[None]:
    """Let another machine win the race to create something."""
    try:
        yield
    except MlflowException as error:
        if error.error_code != "RESOURCE_ALREADY_EXISTS":
            raise


def _lock(name: str) -> FileLock:
    uri = tracking_uri()
    if file := database_file(uri):
        return FileLock(f"{file}.{name}.lock")
    return FileLock(platformdirs.user_cache_path("rockburst") / f"{digest(uri)}.{name}.lock")


def _create_database(file: Path) -> None:
    """Build it aside and move it in, because MLflow cannot open a half-migrated database."""
    from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore

    with TemporaryDirectory(prefix=f"{file.name}.", dir=file.parent) as folder:
        draft = Path(folder, "draft.db").absolute()
        SqlAlchemyStore(f"sqlite:///{draft}", "./mlruns").engine.dispose()
        draft.replace(file)
