"""Running bundles in a few batches through a Hydra launcher, such as submitit's for Slurm.

Jobs need the cache and the launcher's folder. The sweep's own process does all the talking to
MLflow.
"""

import json
import os
import pickle
from contextlib import closing
from functools import partial
from itertools import count
from multiprocessing.pool import ThreadPool
from pathlib import Path
from tempfile import TemporaryDirectory

from hydra.core.plugins import Plugins
from hydra.experimental.callback import Callback
from hydra.types import HydraContext
from omegaconf import DictConfig

from experiments.compute.cache import Cache
from experiments.compute.pool import Outcomes, run_bundles
from experiments.compute.workers import Bundle, describe
from experiments.config.composing.through_hydra import explained, quoted
from experiments.config.launcher import LauncherConfig
from rockburst.errors import UserError


class Cluster:
    """A Hydra launcher whose jobs each compute a batch of bundles."""

    def __init__(self, chosen: LauncherConfig) -> None:
        # A launcher calls back before and after each job, and the base class does nothing then.
        context = HydraContext(chosen.loader, Callback())  # type: ignore[arg-type]
        with explained():
            self.launcher = Plugins.instance().instantiate_launcher(
                hydra_context=context, task_function=run_batch, config=chosen.config
            )
            self.folder: str = chosen.config.hydra.sweep.dir
            """Where the launcher keeps its jobs' logs."""
        self._numbers = count()

    def run_bundles(
        self, bundles: list[Bundle], cache: Cache, workers: int | None, jobs: int
    ) -> Outcomes:
        """Share the bundles out among at most `jobs` jobs, and report each when all have ended."""
        jobs = min(jobs, len(bundles))
        if not jobs:
            return
        logs = Path(self.folder).absolute()
        logs.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix="batches-", dir=logs, ignore_cleanup_errors=True) as folder:
            batches = [Path(folder, f"{job}.pkl") for job in range(jobs)]
            for job, batch in enumerate(batches):
                batch.write_bytes(pickle.dumps((bundles[job::jobs], cache)))
                _report(batch).touch()
            # A launcher stops waiting at the first job that fails, so each is launched alone.
            with ThreadPool(jobs) as threads:
                troubles = threads.map(
                    partial(self._launch_until_done, workers), batches, chunksize=1
                )
            reports = [_reported(batch) for batch in batches]
        if not any(reports):
            raise UserError(f"No job got anything done: {troubles[0]}")
        for job, reported in enumerate(reports):
            lost = f"its job did not finish: {troubles[job]}"
            yield from ((b.number, reported.get(b.number, lost)) for b in bundles[job::jobs])

    def _launch_until_done(self, workers: int | None, batch: Path) -> str | None:
        """Launch a batch again for as long as it gets further, and say why if it does not end."""
        overrides = [f"+cluster.batch={quoted(str(batch))}", f"workers={workers or 'null'}"]
        while True:
            before = _reported(batch)
            try:
                (job,) = self.launcher.launch([overrides], initial_job_idx=next(self._numbers))
                return job.return_value  # None, unless it raises what the job raised
            except Exception as error:
                if _reported(batch) == before:
                    return f"{describe(error)} (the jobs' logs are in {self.folder})"


def run_batch(config: DictConfig) -> None:
    """Compute what is left of one batch. This is the function that a launcher's job runs.

    An interrupted sweep removes the batch's folder, which ends the job.
    """
    batch = Path(config.cluster.batch)
    bundles, cache = pickle.loads(batch.read_bytes())
    # Not every cluster confines a job to the cores that it was given.
    workers = config.workers or int(os.environ.get("SLURM_CPUS_ON_NODE", 0))
    done = _reported(batch)
    left = [bundle for bundle in bundles if bundle.number not in done]
    with closing(run_bundles(left, cache, workers)) as outcomes:
        for outcome in outcomes:
            with _report(batch).open("a") as report:
                report.write(json.dumps(outcome) + "\n")


def _report(batch: Path) -> Path:
    """Give the path of the file in which a cluster job records the work it has ended."""
    return batch.with_suffix(".jsonl")


def _reported(batch: Path) -> dict[int, str | None]:
    """Read, by number, why each ended bundle of jobs failed, or None if it succeeded."""
    return dict(map(json.loads, _report(batch).read_text().splitlines()))
