"""Computing points: each distinct fit once, and each point as soon as its fits are done."""

from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import groupby

from experiments.config.options import Config
from experiments.config.point import Point
from experiments.execution.cache import Cache
from experiments.execution.cluster import Cluster
from experiments.execution.workers import Bundle, Outcomes, run_bundles, warm_up
from rockburst.errors import Inapplicable
from rockburst.evaluation.ensemble import Ensemble
from rockburst.evaluation.fits import Fit, Job, Search
from rockburst.evaluation.scoring import Evaluation, Result

# Enough to hide the cost of a message to a worker, and few enough to keep the cores even.
FITS_PER_BUNDLE = 4
# A point's evaluation is queued this many bundles after its fits, so as not to wait for them.
LAG = 8


@dataclass(frozen=True)
class Computed:
    result: Result
    members: list[bytes | None]
    """The packed members that the served model needs."""


@dataclass(frozen=True)
class Failed:
    reason: str


Outcome = Computed | Inapplicable | Failed


class Schedule:
    def __init__(self, points: list[Point], cache: Cache) -> None:
        self.cache = cache
        self.bundles: list[Bundle] = []
        self._known: list[tuple[Point, Evaluation | Inapplicable]] = []
        self._waiting: dict[str, list[Point]] = {}
        self._queued: set[str] = set()
        lagging: deque[tuple[int, Evaluation]] = deque()
        for point in points:
            try:
                evaluation = point.evaluation()
            except Inapplicable as reason:
                self._known.append((point, reason))
                continue
            if evaluation.key in self._waiting:
                self._waiting[evaluation.key].append(point)
            elif evaluation in cache:
                self._known.append((point, evaluation))
            else:
                self._waiting[evaluation.key] = [point]
                self._queue(evaluation.fits())
                lagging.append((len(self.bundles) + LAG, evaluation))
            while lagging and lagging[0][0] <= len(self.bundles):
                self._queue_scoring(lagging.popleft()[1])
        for _, evaluation in lagging:
            self._queue_scoring(evaluation)

    @property
    def fits(self) -> int:
        return sum(isinstance(job, Fit) for bundle in self.bundles for job in bundle)

    def run(
        self, settings: Config, cluster: Cluster | None, tick: Callable[[], None] = lambda: None
    ) -> Generator[tuple[Point, Outcome]]:
        """Each point with its outcome. `tick` is called once for each bundle."""
        failures: dict[str, str] = {}
        for bundles, outcomes in self._stages(settings, cluster):
            with closing(outcomes):
                for bundle, failure in zip(bundles, outcomes, strict=True):
                    tick()
                    if failure:
                        failures |= {job.key: failure for job in bundle}
                    if isinstance(evaluation := bundle[0], Evaluation):
                        outcome = _failure(evaluation, failures) or self._collect(evaluation)
                        yield from ((point, outcome) for point in self._waiting[evaluation.key])
        for point, known in self._known:
            yield point, known if isinstance(known, Inapplicable) else self._collect(known)

    def _queue(self, fits: list[Fit]) -> None:
        fits = [fit for fit in fits if self._is_new(fit)]
        self.bundles += [[fit.search] for fit in fits if fit.search and self._is_new(fit.search)]
        fits.sort(key=_learner)
        for _, group in groupby(fits, _learner):
            same = list(group)
            self.bundles += [
                same[i : i + FITS_PER_BUNDLE] for i in range(0, len(same), FITS_PER_BUNDLE)
            ]

    def _queue_scoring(self, evaluation: Evaluation) -> None:
        self.bundles += [[part] for part in evaluation.parts() if self._is_new(part)]
        self.bundles.append([evaluation])

    def _is_new(self, job: Job) -> bool:
        seen = job.key in self._queued
        self._queued.add(job.key)
        return not seen and job not in self.cache

    def _stages(
        self, settings: Config, cluster: Cluster | None
    ) -> Iterator[tuple[list[Bundle], Outcomes]]:
        workers, jobs = settings["workers"], settings["cluster"]["jobs"]
        if not cluster:
            yield self.bundles, run_bundles(self.bundles, self.cache, workers)
            return
        # A cluster starts jobs in any order, so each kind of job waits for the kind it needs.
        for kind in (Search, Fit, Ensemble | Evaluation):
            bundles = [bundle for bundle in self.bundles if isinstance(bundle[0], kind)]
            yield bundles, cluster.run_bundles(bundles, self.cache, workers, jobs)

    def _collect(self, evaluation: Evaluation) -> Computed | Inapplicable:
        compute = self.cache.computer()
        try:
            result = compute(evaluation)
        except Inapplicable as reason:
            return reason
        finals = zip(evaluation.served.members(), result.used, strict=True)
        return Computed(result, [compute(fit).member if used else None for fit, used in finals])


def prepare(points: list[Point]) -> None:
    """Start the workers early, unless the sweep seems to have been run to its end before."""
    if Schedule(points[-1:], Cache.open()).bundles:
        warm_up(target for point in points for target in point.recipe.targets)


def _failure(evaluation: Evaluation, failures: dict[str, str]) -> Failed | None:
    if not failures:
        return None
    fits = evaluation.fits()
    jobs: list[Job] = [*(fit.search for fit in fits if fit.search), *fits, evaluation]
    return next((Failed(failures[job.key]) for job in jobs if job.key in failures), None)


def _learner(fit: Fit) -> str:
    return fit.recipe.learner.name
