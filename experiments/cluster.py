"""Running tasks in a few batches through a Hydra launcher, such as submitit's for Slurm.

Jobs need the cache and the launcher's folder. The sweep's own process does all the talking to
MLflow.
"""

import json
import os
import pickle
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from itertools import count
from multiprocessing.pool import ThreadPool
from pathlib import Path
from tempfile import TemporaryDirectory

from hydra.core.override_parser.types import Quote, QuotedString
from hydra.plugins.launcher import Launcher

from experiments.cache import Cache
from experiments.workers import Outcomes, Task, describe, run_tasks
from rockburst.errors import UserError

Reported = list[str | None]


@dataclass
class Cluster:
    launcher: Launcher
    folder: str
    """Where the launcher keeps its jobs' logs."""
    _numbers: Iterator[int] = field(default_factory=count)

    def run_tasks(
        self, tasks: list[Task], cache: Cache, workers: int | None, jobs: int
    ) -> Outcomes:
        jobs = min(jobs, len(tasks))
        if not jobs:
            return
        Path(self.folder).mkdir(parents=True, exist_ok=True)
        # A launcher stops waiting at the first job that fails, so each batch is launched alone.
        with (
            TemporaryDirectory(None, "batches-", self.folder, ignore_cleanup_errors=True) as folder,
            ThreadPool(jobs) as threads,
        ):
            batches = [(tasks[job::jobs], cache, workers, Path(folder)) for job in range(jobs)]
            ended = threads.starmap(self._see_through, batches, chunksize=1)
        if not any(reported for reported, _ in ended):
            raise UserError(f"No job got anything done: {ended[0][1]}.")
        for index in range(len(tasks)):
            reported, trouble = ended[index % jobs]
            done = index // jobs < len(reported)
            yield reported[index // jobs] if done else f"its job did not finish: {trouble}"

    def _see_through(
        self, tasks: list[Task], cache: Cache, workers: int | None, folder: Path
    ) -> tuple[Reported, str]:
        """The outcomes, and why any are missing. A job that is cut short hands on the rest."""
        reported: Reported = []
        while len(reported) < len(tasks):
            number = next(self._numbers)
            batch = (folder / f"{number}.pkl").absolute()
            batch.write_bytes(pickle.dumps((tasks[len(reported) :], cache)))
            _report(batch).touch()
            trouble = self._launch(batch, workers, number)
            *lines, _unfinished = _report(batch).read_text().split("\n")
            if not lines:
                return reported, f"{trouble}; the logs are in {self.folder}"
            reported += map(json.loads, lines)
        return reported, ""

    def _launch(self, batch: Path, workers: int | None, number: int) -> str:
        path = QuotedString(str(batch), Quote.single).with_quotes()
        overrides = [f"+cluster.batch={path}", f"workers={workers or 'null'}"]
        try:
            (job,) = self.launcher.launch([overrides], initial_job_idx=number)
            _ = job.return_value  # raises what the job raised
        except Exception as error:
            return describe(error)
        return "it ended early"


def run_batch(batch: str, workers: int | None) -> None:
    """Report each task as it ends. An interrupted sweep removes the batch, which ends the job."""
    tasks, cache = pickle.loads(Path(batch).read_bytes())
    # Not every cluster confines a job to the cores that it was given.
    workers = workers or int(os.environ.get("SLURM_CPUS_ON_NODE", 0))
    with closing(run_tasks(tasks, cache, workers)) as outcomes:
        for outcome in outcomes:
            with _report(Path(batch)).open("a") as report:
                report.write(json.dumps(outcome) + "\n")


def _report(batch: Path) -> Path:
    return batch.with_suffix(".jsonl")
