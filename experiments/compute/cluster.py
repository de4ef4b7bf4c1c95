"""Running bundles in a few batches through a Hydra launcher, such as submitit's for Slurm.

Jobs need the cache and the launcher's folder. The sweep's own process does all the talking to
MLflow.
"""

import json
import os
import pickle
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from multiprocessing.pool import ThreadPool
from pathlib import Path
from tempfile import TemporaryDirectory

from hydra.core.override_parser.types import Quote, QuotedString
from hydra.plugins.launcher import Launcher

from experiments.compute.cache import Cache
from experiments.compute.pool import Outcomes, run_bundles
from experiments.compute.workers import Bundle, describe
from rockburst.errors import UserError


@dataclass
class Cluster:
    launcher: Launcher
    folder: str
    """Where the launcher keeps its jobs' logs."""
    _numbers: Iterator[int] = field(default_factory=count)

    def run_bundles(
        self, bundles: list[Bundle], cache: Cache, workers: int | None, jobs: int
    ) -> Outcomes:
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
                troubles = threads.map(partial(self._see_through, workers), batches, chunksize=1)
            reports = [_reported(batch) for batch in batches]
        if not any(reports):
            raise UserError(f"No job got anything done: {troubles[0]}")
        for job, reported in enumerate(reports):
            lost = f"its job did not finish: {troubles[job]}"
            yield from ((b.number, reported.get(b.number, lost)) for b in bundles[job::jobs])

    def _see_through(self, workers: int | None, batch: Path) -> str | None:
        """Launch a batch again for as long as it gets further, and say why if it does not end."""
        path = QuotedString(str(batch), Quote.single).with_quotes()
        overrides = [f"+cluster.batch={path}", f"workers={workers or 'null'}"]
        while True:
            before = _reported(batch)
            try:
                (job,) = self.launcher.launch([overrides], initial_job_idx=next(self._numbers))
                return job.return_value  # None, unless it raises what the job raised
            except Exception as error:
                if _reported(batch) == before:
                    return f"{describe(error)} (the jobs' logs are in {self.folder})"


def run_batch(file: str, workers: int | None) -> None:
    """Carry on with a batch. An interrupted sweep removes its folder, which ends the job."""
    batch = Path(file)
    bundles, cache = pickle.loads(batch.read_bytes())
    # Not every cluster confines a job to the cores that it was given.
    workers = workers or int(os.environ.get("SLURM_CPUS_ON_NODE", 0))
    done = _reported(batch)
    left = [bundle for bundle in bundles if bundle.number not in done]
    with closing(run_bundles(left, cache, workers)) as outcomes:
        for outcome in outcomes:
            with _report(batch).open("a") as report:
                report.write(json.dumps(outcome) + "\n")


def _report(batch: Path) -> Path:
    return batch.with_suffix(".jsonl")


def _reported(batch: Path) -> dict[int, str | None]:
    return dict(map(json.loads, _report(batch).read_text().splitlines()))
