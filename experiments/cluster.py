"""Running tasks in a few batches through a Hydra launcher, such as submitit's for Slurm.

Jobs need only the cache folder. The sweep's own process does all the talking to MLflow.
"""

import json
import pickle
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from hydra.plugins.launcher import Launcher

from experiments.cache import Cache
from experiments.workers import Outcomes, Task, describe, run_tasks


@dataclass
class Cluster:
    launcher: Launcher
    folder: str
    """Where the launcher keeps its jobs' logs."""
    launched: int = 0

    def run_tasks(
        self, tasks: list[Task], cache: Cache, workers: int | None, jobs: int
    ) -> Outcomes:
        jobs = min(jobs, len(tasks))
        if not jobs:
            return
        with TemporaryDirectory(prefix="batches-", dir=cache.folder) as folder:
            batches = [Path(folder, f"{job}.pkl") for job in range(jobs)]
            for job, batch in enumerate(batches):
                batch.write_bytes(pickle.dumps((tasks[job::jobs], cache)))
            overrides = [
                [f"+cluster.batch='{batch}'", f"workers={workers or 'null'}"] for batch in batches
            ]
            lost = f"its job did not finish; the logs are in {self.folder}"
            try:
                self.launcher.launch(overrides, initial_job_idx=self.launched)
            except Exception as error:
                lost += f" ({describe(error)})"
            self.launched += jobs
            reports = [batch.with_suffix(".json") for batch in batches]
            outcomes = [json.loads(r.read_bytes()) if r.exists() else None for r in reports]
        for index in range(len(tasks)):
            reported = outcomes[index % jobs]
            yield reported[index // jobs] if reported else lost


def run_batch(batch: str, workers: int | None) -> None:
    tasks, cache = pickle.loads(Path(batch).read_bytes())
    Path(batch).with_suffix(".json").write_text(json.dumps(list(run_tasks(tasks, cache, workers))))
