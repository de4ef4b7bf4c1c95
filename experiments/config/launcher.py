"""Hydra's launchers, such as submitit's, and the settings under `hydra` that only they use."""

from hydra._internal.callbacks import Callbacks
from hydra.core.plugins import Plugins
from hydra.core.utils import JobRuntime
from hydra.types import HydraContext
from omegaconf import DictConfig

from experiments.config.request import Request
from experiments.execution.cluster import Cluster, run_batch
from rockburst.errors import UserError

REFUSED = {
    "hydra/sweeper": "a sweep is the product of its values. For a search, use tuning=tpe",
    "hydra.sweeper": "a sweep is the product of its values. For a search, use tuning=tpe",
    "hydra/callbacks": "a point is not a job of Hydra's, so callbacks would not see it",
    "hydra.callbacks": "a point is not a job of Hydra's, so callbacks would not see it",
    "hydra.searchpath": "give your folders with --config-dir",
    "hydra.run": "a run's files go to the MLflow store",
}
ALWAYS_USED = ("hydra/launcher", "hydra.mode", "hydra.sweeper.params")


def make_cluster(request: Request) -> Cluster | None:
    """The launcher that the command chose, or None if the work stays on this machine."""
    hydra = request.hydra.hydra
    local = hydra.runtime.choices["hydra/launcher"] == "basic"
    if hydra.runtime.choices["hydra/sweeper"] != "basic":
        raise UserError(f"hydra/sweeper cannot be changed: {REFUSED['hydra/sweeper']}.")
    in_files = [each for each in request.base.changes if each.steps[0] == "hydra"]
    for setting in (*request.for_hydra, *in_files, *request.given.get("cluster.jobs", [])):
        if setting.key.startswith(ALWAYS_USED):
            continue
        if reason := REFUSED.get(".".join(setting.steps[:2])):
            raise UserError(f"{setting} has no effect: {reason}.")
        if local:
            raise UserError(f"{setting} has no effect without a launcher: see hydra/launcher.")
    if local:
        return None
    JobRuntime().set("name", hydra.job.name)
    context = HydraContext(request.sources.loader, Callbacks())
    with request.sources.explained():
        launcher = Plugins.instance().instantiate_launcher(
            hydra_context=context, task_function=_job, config=request.hydra
        )
        return Cluster(launcher, hydra.sweep.dir)


def _job(config: DictConfig) -> None:
    """What a launcher runs: one batch of the sweep's fits."""
    run_batch(config.cluster.batch, config.workers)
