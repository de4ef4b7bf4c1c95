"""Hydra's launchers, such as submitit's, and the settings under `hydra` that only they use."""

from dataclasses import dataclass

from hydra import compose
from hydra.core.config_loader import ConfigLoader
from hydra.core.global_hydra import GlobalHydra
from omegaconf import DictConfig

from experiments.config.composing.through_hydra import entry_for, started_hydra
from experiments.config.request import SWEEPER_PARAMS, Request
from rockburst.errors import UserError

REFUSED = {
    "hydra.sweeper": "a sweep is the product of its values. For a search, use tuning=tpe",
    "hydra.callbacks": "a point is not a job of Hydra's, so callbacks would not see it",
    "hydra.searchpath": "give your folders with --config-dir",
    "hydra.run": "a run's files go to the MLflow store",
}
ALWAYS_USED = ("hydra/launcher", "hydra.mode")


@dataclass(frozen=True)
class LauncherConfig:
    """What Hydra needs to make the chosen launcher."""

    config: DictConfig
    loader: ConfigLoader


def chosen_launcher(request: Request) -> LauncherConfig | None:
    """Compose the config of the chosen launcher. None means that the work stays on this machine."""
    local = request.chosen["hydra/launcher"] == "basic"
    _refuse_unused(request, local)
    if local:
        return None
    with started_hydra(request.folders) as search_path:
        overrides = [*search_path, *request.hydra_overrides()]
        config = compose(entry_for(request.composer.primary), overrides, return_hydra_config=True)
        return LauncherConfig(config, GlobalHydra.instance().config_loader())


def _refuse_unused(request: Request, local: bool) -> None:
    """Raise a `UserError` for a Hydra or cluster setting that would have no effect."""
    if request.chosen["hydra/sweeper"] != "basic":
        raise UserError(f"hydra/sweeper cannot be changed: {REFUSED['hydra.sweeper']}.")
    typed = [each for each in request.fixed if each.root == "hydra"]
    in_files = [
        each
        for each in request.base.changes
        if each.root == "hydra" and not each.key.startswith(SWEEPER_PARAMS)
    ]
    for setting in (*typed, *in_files, *request.given.get("cluster.jobs", [])):
        section = ".".join(setting.key.replace("/", ".").split(".")[:2])
        if section in REFUSED:
            raise UserError(f"{setting} has no effect: {REFUSED[section]}.")
        if local and setting.key not in ALWAYS_USED:
            raise UserError(f"{setting} has no effect without a launcher: see hydra/launcher.")
