"""A forward sweep of eight light learners, against the plain loop of `plain_forward`.

`python -m benchmarks forward` uses simulated shifts. For a table of your own, with grades 0 and 1
and its rows in order, run `python -m benchmarks.forward FILE TARGET`.
"""

import argparse
import json
import pickle
from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.baseline import WORKERS
from benchmarks.processes import python, sweep
from benchmarks.timing import Timing
from experiments.config.grid import read_grid
from experiments.config.provenance import requirements
from rockburst.cases.simulated import simulated_shifts

LEARNERS = "lr,lda,qda,nb,dt,knn,lightgbm,xgboost"
SHIFTS, INPUTS = 2578, 15
"""The size of the seismic-bumps table (Sikora and Wróbel 2010)."""


def measure(folder: Path, path: Path | None = None, target: str = "bump") -> Iterator[Timing]:
    """Time both on a table. Every column but the target is an input, unless it is constant."""
    table = pd.read_csv(path) if path else _simulated()
    table = table.loc[:, table.nunique() > 1]
    table.to_csv(folder / "shifts.csv", index=False)
    inputs = ",".join(table.columns.drop(target))
    arguments = [
        *("task=table", f"task.inputs=[{inputs}]", f"task.target={target}", "task.grades=[0,1]"),
        *("data=file", f"data.path='{folder / 'shifts.csv'}'", "protocol=time"),
        *(f"learner={LEARNERS}", f"workers={WORKERS}"),
    ]
    ours = sweep(folder / "ours", *arguments)
    board = python(folder / "ours", "-m", "experiments.leaderboard", "--format", "json")
    our_rps = mean(row["rps"] for row in json.loads(board.output))
    points = read_grid(arguments).points
    work = f"Eight learners, forward on {path.name if path else 'simulated shifts'}"
    # Unless it is told a model's requirements, MLflow finds them by loading it in a new process.
    listed = [requirements(point.recipe.targets) for point in points]
    loops: dict[str, list] = {
        "a plain loop": [None] * len(points),
        "one that lists the requirements": listed,
    }
    for against, pins in loops.items():
        jobs = [
            (point.params, point.recipe.members[0], own)
            for point, own in zip(points, pins, strict=True)
        ]
        theirs = folder / against
        theirs.mkdir()
        (theirs / "points.pkl").write_bytes(pickle.dumps(jobs))
        plain = python(theirs, "-m", "benchmarks.plain_forward", "../shifts.csv", target)
        scores = f"Mean RPS: {our_rps:.4f}, against {float(plain.output.split()[-1]):.4f}."
        yield Timing(work, ours.seconds, against, plain.seconds, scores)


def _simulated() -> pd.DataFrame:
    """Simulated shifts, with columns of noise added until they have `INPUTS` inputs."""
    shifts = simulated_shifts(SHIFTS).drop(columns="date")
    noise = np.random.default_rng(0).normal(size=(SHIFTS, INPUTS + 1 - shifts.shape[1]))
    return shifts.join(pd.DataFrame(noise.round(2)).add_prefix("sensor_"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.forward", description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("target", help="the header of the grades")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        print(*measure(Path(scratch), options.file, options.target), sep="\n")
