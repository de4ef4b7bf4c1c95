"""Cold sweeps on the published cases, against the plain loops of `baseline` and `plain_search`."""

import json
import pickle
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import mean

import pandas as pd

from benchmarks.baseline import WORKERS
from benchmarks.floor import floor
from benchmarks.processes import listening, medians, python, sweep
from benchmarks.timing import Timing
from experiments.config.grid import read_grid
from experiments.config.provenance import requirements
from rockburst.cases.rows import group_folds

COMMON = ["data=published", "protocol=site", "protocol.repeats=1", f"workers={WORKERS}"]
VOTES = "vote_equal,vote_accuracy,vote_f1,vote_cv_mean"
SAMPLED = 5
"""The baseline runs every fifth model of the study."""


def study(folder: Path) -> Iterator[Timing]:
    arguments = [*COMMON, "experiment=ensembles", "features=m1"]
    yield (cold := _compare(folder, "The ensembles study's 65 models", arguments, SAMPLED))
    ours = folder / "ours"
    disk = f"Disk: {_megabytes(ours / 'mlruns')} MB of artifacts, {_megabytes(ours / 'cache')} MB"
    yield Timing("The same", cold.ours, "its floor", floor(arguments), f"{disk} of cache.")
    importing = partial(python, ours, "-c", "import mlflow")
    again, imported = medians(5, partial(sweep, ours, *arguments), importing)
    yield Timing("Repeating it", again, "`import mlflow`", imported)
    pool = ["learner=all12", "sampler=smote", "tuning=paper_ensembles", "fusion=greedy"]
    added = sweep(ours, *COMMON, *pool)
    (fits,) = re.findall(r"[\d,]+ new fits", added.output)
    yield Timing("Adding a fusion", added.seconds, "the cold study", cold.ours, f"{fits}.")


def pools(folder: Path) -> Iterator[Timing]:
    paper = [*COMMON, "tuning=paper_ensembles"]
    fusions = f"fusion={VOTES},vote_precision,vote_recall,vote_majority,stack_lr"
    basics = [*paper, "learner=basics", "sampler=none,smote", fusions, "features=m1,raw"]
    yield _compare(folder / "basics", "basics, 2 samplers × 8 fusions × 2 subsets", basics)
    ensembles = [*paper, "learner=ensembles", f"fusion={VOTES},stack_lr,stack_rf"]
    yield _compare(folder / "ensembles", "ensembles, 6 fusions", ensembles)


def singles(folder: Path) -> Iterator[Timing]:
    for work, learners in (
        ("The quickstart's 20 single learners", "rf,xgboost,lightgbm,catboost,lr"),
        ("16 other single learners", "et,gb,svm,mlp"),
    ):
        arguments = [*COMMON, f"learner={learners}", "sampler=none,smote", "features=m1,raw"]
        yield _compare(folder / learners, work, arguments)


def tuning(folder: Path) -> Iterator[Timing]:
    for search in ("random", "genetic"):
        arguments = [*COMMON, "learner=rf,xgboost,catboost,lr", f"tuning={search}"]
        yield _compare(folder / search, f"Four learners, each with 20 {search} trials", arguments)


def stores(folder: Path) -> Iterator[Timing]:
    arguments = ["data=published", "experiment=quickstart", f"workers={WORKERS}"]
    cold = sweep(folder, *arguments)
    local = sweep(folder, *arguments, store=f"sqlite:///{folder / 'second.db'}")
    yield Timing("The quickstart from a warm cache", local.seconds, "a cold one", cold.seconds)
    backend = f"--backend-store-uri=sqlite:///{folder / 'server.db'}"
    with listening(folder / "server", "mlflow", "server", backend, "--workers=1") as url:
        remote = sweep(folder, *arguments, store=url)
    yield Timing("The same into a tracking server", remote.seconds, "a local store", local.seconds)


def search(folder: Path) -> Iterator[Timing]:
    arguments = ["experiment=kmsorf", "protocol=paper", f"workers={WORKERS}"]
    ours = sweep(folder, *arguments)
    (trials,) = (folder / "mlruns").rglob("trials.json")
    best = pd.read_json(trials, orient="split")["accuracy"].max()
    (point,) = read_grid(arguments).points
    (split,) = point.evaluation().splits
    rows = split.rows[split.folds != 0]
    (folder / "rows.pkl").write_bytes(pickle.dumps((rows, group_folds(rows.groups, 4, seed=0))))
    plain = python(folder, "-m", "benchmarks.plain_search", "rows.pkl")
    scores = f"Best accuracy: {best:.3f}, against {float(plain.output.split()[-1]):.3f}."
    yield Timing("KMSORF's 50 trials", ours.seconds, "plain Optuna", plain.seconds, scores)


def _compare(folder: Path, work: str, arguments: list[str], every: int = 1) -> Timing:
    ours, theirs = folder / "ours", folder / "theirs"
    seconds = sweep(ours, *arguments).seconds
    board = json.loads(python(ours, "-m", "experiments.leaderboard", "--format", "json").output)
    rows = {row["model"]: row for row in board}

    points = read_grid(arguments).points
    sample = points[every // 2 :: every]
    jobs = [
        (point.params, point.recipe, each.rows, each.folds, requirements(point.recipe.targets))
        for point in sample
        for each in point.evaluation().splits
    ]
    theirs.mkdir()
    (theirs / "points.pkl").write_bytes(pickle.dumps(jobs))
    plain = python(theirs, "-m", "benchmarks.baseline", "points.pkl")
    runs = json.loads(plain.output.splitlines()[-1])
    # A sample is scaled up without the baseline's start or any idle worker.
    scaled = mean(run["seconds"] for run in runs) * len(points) / WORKERS
    scores = " ".join(
        f"Mean {name}: {mean(rows[point.model_name][name] for point in sample):.3f}, "
        f"against {mean(run[name] for run in runs):.3f}."
        for name in ("accuracy", "rps")
    )
    return Timing(work, seconds, "the baseline", scaled if every > 1 else plain.seconds, scores)


def _megabytes(folder: Path) -> int:
    return round(sum(path.stat().st_blocks * 512 for path in folder.rglob("*")) / 1e6)
