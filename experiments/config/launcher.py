"""Hydra's launchers, such as submitit's, and the settings under `hydra` that only they use."""

from hydra._internal.callbacks import Callbacks
from hydra.core.plugins import Plugins
from hydra.core.utils import JobRuntime
from hydra.types import HydraContext, RunMode
from omegaconf import DictConfig

from experiments.compute.cluster import Cluster, run_batch
from experiments.config.request import SWEEPER_PARAMS, Request
from rockburst.errors import UserError

REFUSED = {
    "hydra.sweeper": "a sweep is the product of its values. For a search, use tuning=tpe",
    "hydra.callbacks": "a point is not a job of Hydra's, so callbacks would not see it",
    "hydra.searchpath": "give your folders with --config-dir",
    "hydra.run": "a run's files go to the MLflow store",
}
ALWAYS_USED = ("hydra/launcher", "hydra.mode")


def make_cluster(request: Request) -> Cluster | None:
    """The launcher that the command chose, or None if the work stays on this machine."""
    local = request.chosen["hydra/launcher"] == "basic"
    _refuse_unused(request, local)
    if local:
        return None
    sources = request.sources
    JobRuntime().set("name", "run")
    with sources.explained():
        overrides = request.hydra_overrides()
        config = sources.loader.load_configuration(sources.primary, overrides, RunMode.MULTIRUN)
        context = HydraContext(sources.loader, Callbacks())
        launcher = Plugins.instance().instantiate_launcher(
            hydra_context=context, task_function=_job, config=config
        )
        return Cluster(launcher, config.hydra.sweep.dir)


def _refuse_unused(request: Request, local: bool) -> None:
    if request.chosen["hydra/sweeper"] != "basic":
        raise UserError(f"hydra/sweeper cannot be changed: {REFUSED['hydra.sweeper']}.")
    typed = [each for each in request.fixed if each.root == "hydra"]
    in_files = [
        each
        for each in request.base.changes
        if each.root == "hydra" and not each.key.startswith(SWEEPER_PARAMS)
    ]
    for setting in (*typed, *in_files, *request.given.get("cluster.jobs", [])):
        if reason := REFUSED.get(".".join(setting.key.replace("/", ".").split(".")[:2])):
            raise UserError(f"{setting} has no effect: {reason}.")
        if local and setting.key not in ALWAYS_USED:
            raise UserError(f"{setting} has no effect without a launcher: see hydra/launcher.")


def _job(config: DictConfig) -> None:
    """What a launcher runs: one batch of the sweep's fits."""
    run_batch(config.cluster.batch, config.workers)
