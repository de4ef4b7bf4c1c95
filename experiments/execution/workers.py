"""Running jobs in worker processes. Results travel through the cache; only failures come back.

The workers belong to a process of their own, `pool.py`. So they never import the caller's script,
and their limit of one thread does not touch the caller.
"""

import pickle
import sys
from collections.abc import Generator, Iterable, Sequence
from pathlib import Path

from experiments.execution.cache import Cache
from experiments.execution.helpers import POOL
from rockburst.errors import UserError
from rockburst.evaluation.fits import Job

# Not a user's own module, which may be edited between sweeps and whose errors fail its own points.
PRELOADED = ("rockburst", "sklearn", "imblearn", "lightgbm", "xgboost", "catboost")

Bundle = Sequence[Job]
"""Jobs that go to a worker together."""
Outcomes = Generator[str | None]
"""For each bundle in turn, why it failed, or None."""


def run_bundles(bundles: list[Bundle], cache: Cache, workers: int | None) -> Outcomes:
    """A worker that dies is replaced, and only its own bundle fails."""
    if bundles:
        targets = {target for bundle in bundles for job in bundle for target in job.recipe.targets}
        work = pickle.dumps((bundles, cache, workers))
        yield from POOL.ask(_request(targets, work), len(bundles))


def warm_up(targets: Iterable[str]) -> None:
    """Have the libraries of these classes imported, while this process is busy with its own."""
    list(POOL.ask(_request(targets, None), replies=0))


def describe(error: Exception) -> str:
    if isinstance(error, UserError):
        return str(error)
    return f"{type(error).__name__}: {' '.join(str(error).split())[:500]}"


def _request(targets: Iterable[str], work: bytes | None) -> tuple:
    modules = {target.rpartition(".")[0] for target in targets}
    preloaded = sorted(module for module in modules if module.partition(".")[0] in PRELOADED)
    return Path.cwd(), sys.path, preloaded, work
