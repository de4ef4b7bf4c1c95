"""From a model's URI to the model, and to what its user must know about it."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType
from typing import TYPE_CHECKING

from rockburst.connection import connect, explained, redact
from rockburst.errors import UserError

if TYPE_CHECKING:
    from mlflow import MlflowClient

    from rockburst.model.fitted import Model

ABSENT = ("RESOURCE_DOES_NOT_EXIST", "INVALID_PARAMETER_VALUE")


@dataclass(frozen=True)
class Fetched:
    model: "Model"
    name: str
    """Its registered name and version, or else its URI."""

    @property
    def warnings(self) -> list[str]:
        card, warnings = self.model.card, []
        if card["params"]["data"] == "simulated":
            warnings.append(
                "SIMULATED DATA: this model was trained on simulated cases. "
                "Its grades say nothing about real rock."
            )
        if card["params"]["protocol"] == "paper":
            warnings.append(
                "LEAKY MODEL: it was tested under protocol=paper, on rocks that it was trained on. "
                "Its ranges and plan_for are overconfident. Do not plan on it."
            )
        return warnings

    @property
    def record(self) -> str:
        """What it was trained on, and how well it did."""
        data, protocol = self.model.card["data"], self.model.card["params"]["protocol"]
        trained = f"Trained on {data['cases']:,} cases ({data['name']})."
        if protocol == "paper":
            return f"{trained} Its accuracy has not been measured without a leak."
        scores = self.model.card["metrics"]
        results = [
            phrase.format(scores[name])
            for name, phrase in (
                ("accuracy", "grade was right for {:.0%} of cases"),
                ("plan_strong_recall", "plan_for caught {:.0%} of strong bursts"),
                ("range_coverage", "the range held the truth for {:.0%}"),
            )
            if name in scores
        ]
        if protocol == "rock":
            return (
                f"{trained} On rocks left out of training, {', '.join(results)}. "
                "It has not been tested at a new site: expect less there."
            )
        sites = "simulated sites" if data["name"] == "simulated" else "sites"
        return f"{trained} At {sites} left out of training, {', '.join(results)}."


def fetch(uri: str) -> Fetched:
    """Only the model's own files are read: `mlflow.pyfunc` would take seconds more."""
    if Path(uri).exists():
        return Fetched(_load(Path(uri), uri), uri)
    if ":/" not in uri:
        raise UserError(f"{uri} is neither a folder nor a URI such as models:/NAME@champion.")
    with explained(), TemporaryDirectory() as folder:
        from mlflow.artifacts import download_artifacts
        from mlflow.environment_variables import MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR

        MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR.set(False)
        name, source = _resolve(connect(), uri)
        return Fetched(_load(Path(download_artifacts(source, dst_path=folder)), name), name)


def _resolve(client: "MlflowClient", uri: str) -> tuple[str, str]:
    """An alias is pinned to its version first, so that the name shown is that of the files."""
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
        advice = f"These have a champion:{choices}" if choices else "Run a sweep first."
        raise UserError(f"The registry has no {uri}. {advice}") from None
    return f"{name} version {version.version}", f"models:/{name}/{version.version}"


def _load(folder: Path, name: str) -> "Model":
    files = folder / "data" / "model"
    if not (files / "card.json").is_file():
        raise UserError(f"{name} is not a rockburst model.")
    try:
        with _package_from(folder / "code"):
            return import_module("rockburst.storage").load(files)
    except Exception as error:  # Unpickling can raise anything.
        raise UserError(
            f"{name} cannot be loaded ({error}). It is damaged, or needs the versions in its "
            "requirements.txt."
        ) from None


@contextmanager
def _package_from(code: Path) -> Iterator[None]:
    """Import `rockburst` from the copy that was logged with a model, as MLflow's server does.

    A later release may rename or change a learner, and the model must still answer as it was
    scored. So the commands may use only `describe`, `cases` and `card`, which every model has.
    """

    def unload() -> dict[str, ModuleType]:
        names = [name for name in sys.modules if name.partition(".")[0] == "rockburst"]
        return {name: sys.modules.pop(name) for name in names}

    installed, path, quiet = unload(), sys.path, sys.dont_write_bytecode
    sys.path, sys.dont_write_bytecode = [str(code.absolute()), *path], True
    try:
        yield
    finally:
        unload()
        sys.modules.update(installed)
        sys.path, sys.dont_write_bytecode = path, quiet
