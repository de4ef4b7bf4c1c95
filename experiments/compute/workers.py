"""Running jobs in worker processes. Results travel through the cache; only failures come back.

The workers belong to a process of their own, `pool.py`. So they never import the caller's script,
and their limit of one thread does not touch the caller.
"""

import pickle
import sys
from collections.abc import Generator, Iterable, Sequence, Set
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from experiments.compute.cache import Cache
from experiments.compute.helpers import DIED, POOL
from rockburst.errors import UserError
from rockburst.evaluation.fits import Job

# Not a user's own module, which may be edited between sweeps and whose errors fail its own points.
PRELOADED = ("rockburst", "sklearn", "imblearn", "lightgbm", "xgboost", "catboost")

Outcomes = Generator[tuple[int, str | None]]
"""As each bundle ends: its number, and why it failed or None."""


@dataclass(frozen=True, eq=False)
class Bundle:
    """Jobs that go to a worker together."""

    number: int
    jobs: Sequence[Job]
    after: Set[int] = frozenset()
    """The bundles whose results it needs. A worker that began it sooner would only wait."""


def run_bundles(bundles: list[Bundle], cache: Cache, workers: int | None) -> Outcomes:
    """A worker that dies is replaced, and only its own bundle fails."""
    if not bundles:
        return
    recipes = (job.recipe for bundle in bundles for job in bundle.jobs)
    targets = {target for recipe in recipes for target in recipe.targets}
    request = _request(targets, pickle.dumps((bundles, cache, workers)))
    unreported = {bundle.number for bundle in bundles}
    with closing(POOL.ask(request, len(bundles))) as replies:
        for reply in replies:
            number, failure = (unreported.pop(), DIED) if reply is DIED else reply
            unreported.discard(number)
            yield number, failure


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
