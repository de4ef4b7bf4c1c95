"""From a model's URI or folder to the model."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from rockburst.errors import UserError
from rockburst.model.caveats import caveats, record
from rockburst.model.fitted import Model
from rockburst.store import storage
from rockburst.store.connection import connect, explained, redact
from rockburst.store.errors import ModelError
from rockburst.store.formats import UNREADABLE
from rockburst.store.migration import KEPT_WITH_THE_RUN

if TYPE_CHECKING:
    from mlflow import MlflowClient

ABSENT = ("RESOURCE_DOES_NOT_EXIST", "INVALID_PARAMETER_VALUE")


@dataclass(frozen=True)
class LoadedModel:
    """A model, with the name to show for it."""

    model: Model
    name: str
    """Its registered name and version, or else its URI."""

    @property
    def warnings(self) -> list[str]:
        """What its user must be told, such as that it was trained on simulated cases."""
        return [caveat.warning for caveat in caveats(self.model.card["params"])]

    @property
    def record(self) -> str:
        """What it was trained on, and how well it did."""
        return record(self.model.card, self.model.task, self.model.cases)


def open_model(uri: str) -> LoadedModel:
    """Load the model at an MLflow URI or in a folder, seconds sooner than `mlflow.pyfunc` would."""
    if Path(uri).exists():
        return LoadedModel(_load(Path(uri), uri), uri)
    if ":/" not in uri:
        raise UserError(f"{uri} is neither a folder nor a URI such as models:/NAME@champion.")
    with explained(), TemporaryDirectory() as folder:
        from mlflow.artifacts import download_artifacts
        from mlflow.environment_variables import MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR

        MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR.set(False)
        client = connect()
        name, source = resolve(client, uri)
        downloaded = Path(download_artifacts(source, dst_path=folder))
        return LoadedModel(_load(downloaded, name, client), name)


def resolve(client: MlflowClient, uri: str) -> tuple[str, str]:
    """Give a name to show for the model, and its URI with any alias replaced by the version."""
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


def _load(folder: Path, name: str, client: MlflowClient | None = None) -> Model:
    """Load the model in a local folder, and call it by `name` in any error."""
    if not (folder / "data" / "model" / "card.json").is_file():
        raise UserError(f"{name} is not a rockburst model, or its files are gone.")
    try:
        return storage.load(folder, kept_with_the_run(client, folder) if client else None)
    except ModelError as error:
        raise type(error)(error.cause, name) from error.__cause__


def kept_with_the_run(client: MlflowClient, folder: Path) -> dict[str, Any]:
    """Fetch what a model of format 1 left with its run, as far as the run is still there."""
    from mlflow.exceptions import MlflowException

    found = {}
    with suppress(MlflowException, OSError, *UNREADABLE), TemporaryDirectory() as temporary:
        card = json.loads((folder / "data" / "model" / "card.json").read_bytes())
        for field, name in KEPT_WITH_THE_RUN.items() if card["format"] == 1 else ():
            file = Path(client.download_artifacts(card["run_id"], name, temporary))
            found[field] = json.loads(file.read_bytes())
    return found
