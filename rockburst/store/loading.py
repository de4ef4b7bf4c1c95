"""From a model's URI or folder to the model."""

import re
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from rockburst.errors import UserError
from rockburst.model.caveats import caveats, record
from rockburst.model.fitted import Model
from rockburst.store import storage
from rockburst.store.connection import connect, explained, redact

if TYPE_CHECKING:
    from mlflow import MlflowClient

ABSENT = ("RESOURCE_DOES_NOT_EXIST", "INVALID_PARAMETER_VALUE")


@dataclass(frozen=True)
class LoadedModel:
    model: Model
    name: str
    """Its registered name and version, or else its URI."""

    @property
    def warnings(self) -> list[str]:
        return [caveat.warning for caveat in caveats(self.model.card["params"])]

    @property
    def record(self) -> str:
        """What it was trained on, and how well it did."""
        return record(self.model.card, self.model.task, self.model.cases)


def open_model(uri: str) -> LoadedModel:
    """Only the model's own files are read: `mlflow.pyfunc` would take seconds more."""
    if Path(uri).exists():
        return LoadedModel(_load(Path(uri), uri), uri)
    if ":/" not in uri:
        raise UserError(f"{uri} is neither a folder nor a URI such as models:/NAME@champion.")
    with explained(), TemporaryDirectory() as folder:
        from mlflow.artifacts import download_artifacts
        from mlflow.environment_variables import MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR

        MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR.set(False)
        name, source = resolve(connect(), uri)
        return LoadedModel(_load(Path(download_artifacts(source, dst_path=folder)), name), name)


def resolve(client: MlflowClient, uri: str) -> tuple[str, str]:
    """A name to show for the model, and a URI in which any alias is pinned to its version."""
    from mlflow.exceptions import MlflowException

    registered = re.fullmatch(r"models:/([^/@]+)(?:@(.+)|/(\d+))", uri)
    if not registered:
        return redact(uri), uri
    name, alias, number = registered.groups()
    try:
        if alias:
            version = client.get_model_version_by_alias(name, alias)
        else:
            version = client.get_model_version(name, number)
    except MlflowException as error:
        if error.error_code not in ABSENT:
            raise
        champions = [m.name for m in client.search_registered_models() if "champion" in m.aliases]
        choices = "".join(f"\n  --model models:/{other}@champion" for other in champions)
        advice = "Run a sweep first: python -m experiments.run -m experiment=best"
        advice = f"These have a champion:{choices}" if choices else advice
        raise UserError(f"The registry has no {uri}. {advice}") from None
    return f"{name} version {version.version}", f"models:/{name}/{version.version}"


def _load(folder: Path, name: str) -> Model:
    if not (folder / "data" / "model" / "card.json").is_file():
        raise UserError(f"{name} is not a rockburst model, or its files are gone.")
    try:
        return storage.load(folder)
    except UserError:
        raise
    except Exception as error:  # Unpickling can raise anything.
        raise UserError(
            f"{name} cannot be loaded ({error}). It is damaged, or needs the versions in its "
            "requirements.txt."
        ) from None
