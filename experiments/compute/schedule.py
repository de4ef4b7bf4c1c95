"""Computing points: each distinct fit once, and each point as soon as its fits are done."""

from collections.abc import Callable, Generator, Sequence, Set
from contextlib import closing
from dataclasses import dataclass
from itertools import groupby

from experiments.compute.cache import Cache
from experiments.compute.cluster import Cluster
from experiments.compute.pool import Outcomes, run_bundles
from experiments.compute.workers import Bundle
from experiments.config.launcher import LauncherConfig
from experiments.config.options import Config
from experiments.config.point import Point
from experiments.config.provenance import imported_afresh
from rockburst.errors import Inapplicable
from rockburst.evaluation.ensemble import Ensemble
from rockburst.evaluation.fits import Fit, Job, Search
from rockburst.evaluation.scoring import Evaluation, Result

# Enough to hide the cost of a message to a worker, and few enough to keep the cores even.
FITS_PER_BUNDLE = 4


@dataclass(frozen=True)
class Computed:
    """A point that was fitted and scored."""

    result: Result
    members: list[bytes | None]
    """The packed members that the served model needs."""


@dataclass(frozen=True)
class Failed:
    """A point that met an unexpected error."""

    reason: str


Outcome = Computed | Inapplicable | Failed


class Schedule:
    """The jobs that some points need and the cache lacks, in bundles for the workers.

    Jobs whose keys are in `begun` count as lacking, since a worker may be in the middle of them.
    """

    def __init__(self, points: list[Point], cache: Cache, begun: Set[str] = frozenset()) -> None:
        self.cache = cache
        self._begun = begun
        self.bundles: list[Bundle] = []
        self._known: list[tuple[Point, Evaluation | Inapplicable]] = []
        """The points that need no work: they are in the cache, or cannot apply."""
        self._waiting: dict[str, list[Point]] = {}
        """By the key of an evaluation, the points that wait for it."""
        self._numbers: dict[str, int] = {}
        """By a job's key, the number of the bundle that holds it."""
        self._seen: set[str] = set()
        with imported_afresh(target for point in points for target in point.recipe.targets):
            # Stacks come last, so that other points are logged while their meta-models are fitted.
            for point in sorted(points, key=lambda point: point.recipe.meta is not None):
                self._plan(point)

    @property
    def fits(self) -> int:
        """How many fits are to be made, not counting those inside searches."""
        return sum(isinstance(job, Fit) for bundle in self.bundles for job in bundle.jobs)

    def run(
        self,
        settings: Config,
        launcher: LauncherConfig | None,
        tick: Callable[[], None] = lambda: None,
    ) -> Generator[tuple[Point, Outcome]]:
        """Do the work, and give each point with its outcome as soon as that is known.

        Args:
            settings: The sweep's settings, for `workers` and `cluster.jobs`.
            launcher: Runs the work on a cluster. None keeps it on this machine.
            tick: Is called whenever a bundle ends.
        """
        failures: dict[str, str] = {}
        with closing(self._outcomes(settings, launcher)) as outcomes:
            for number, failure in outcomes:
                tick()
                jobs = self.bundles[number].jobs
                if failure:
                    failures |= {job.key: failure for job in jobs}
                evaluation = jobs[0]
                if isinstance(evaluation, Evaluation):
                    outcome = _failure(evaluation, failures) or self._collect(evaluation)
                    yield from ((point, outcome) for point in self._waiting[evaluation.key])
        for point, known in self._known:
            yield point, known if isinstance(known, Inapplicable) else self._collect(known)

    def _plan(self, point: Point) -> None:
        """Queue the work for one combination, unless it is cached, queued or cannot apply."""
        try:
            point.recipe.check_installed()
            evaluation = point.evaluation()
        except Inapplicable as reason:
            self._known.append((point, reason))
            return
        if evaluation.key in self._waiting:
            self._waiting[evaluation.key].append(point)
        elif self._is_cached(evaluation):
            self._known.append((point, evaluation))
        else:
            self._waiting[evaluation.key] = [point]
            self._queue(evaluation)

    def _queue(self, evaluation: Evaluation) -> None:
        """Queue an evaluation's uncached searches, fits and meta-models, and then its scoring."""
        fits, parts = evaluation.fits(), evaluation.parts()
        for _, group in groupby(sorted(filter(self._is_new, fits), key=_learner), _learner):
            same = list(group)
            for search in (fit.search for fit in same if fit.search):
                if self._is_new(search):
                    self._add([search], needs=[])
            for start in range(0, len(same), FITS_PER_BUNDLE):
                few = same[start : start + FITS_PER_BUNDLE]
                self._add(few, needs=[fit.search for fit in few if fit.search])
        for part in filter(self._is_new, parts):
            self._add([part], needs=fits)
        self._add([evaluation], needs=[*fits, *parts])

    def _add(self, jobs: Sequence[Job], needs: Sequence[Job]) -> None:
        """Queue these jobs as one worker's bundle, to start after the jobs that they need."""
        after = {self._numbers[job.key] for job in needs if job.key in self._numbers}
        self._numbers |= {job.key: len(self.bundles) for job in jobs}
        self.bundles.append(Bundle(len(self.bundles), jobs, after))

    def _is_new(self, job: Job) -> bool:
        """Say whether the job is neither cached nor seen before, and note it as seen."""
        seen = job.key in self._seen
        self._seen.add(job.key)
        return not seen and not self._is_cached(job)

    def _is_cached(self, job: Job) -> bool:
        """Say whether the cache had the job's result before this sweep began."""
        return job.key not in self._begun and job in self.cache

    def _outcomes(self, settings: Config, launcher: LauncherConfig | None) -> Outcomes:
        """Run the queued jobs, here or on a cluster, and yield how each bundle of them ends."""
        workers, jobs = settings["workers"], settings["cluster"]["jobs"]
        if not launcher:
            yield from run_bundles(self.bundles, self.cache, workers)
            return
        cluster = Cluster(launcher)
        # A cluster starts jobs in any order, so each kind of job waits for the kind it needs.
        for kind in (Search, Fit, Ensemble | Evaluation):
            bundles = [bundle for bundle in self.bundles if isinstance(bundle.jobs[0], kind)]
            yield from cluster.run_bundles(bundles, self.cache, workers, jobs)

    def _collect(self, evaluation: Evaluation) -> Computed | Inapplicable:
        """Fetch an evaluation's scores and final fitted learners, or why it cannot apply."""
        compute = self.cache.computer()
        try:
            result = compute(evaluation)
        except Inapplicable as reason:
            return reason
        finals = zip(evaluation.served.members(), result.used, strict=True)
        return Computed(result, [compute(fit).member if used else None for fit, used in finals])


def _failure(evaluation: Evaluation, failures: dict[str, str]) -> Failed | None:
    """Why the evaluation failed, if it did or if any job that it needs did."""
    if not failures:
        return None
    # A final fit checks its parameters, and so gives the clearest reason.
    fits = sorted(evaluation.fits(), key=lambda fit: not fit.final)
    jobs: list[Job] = [*(fit.search for fit in fits if fit.search), *fits, evaluation]
    return next((Failed(failures[job.key]) for job in jobs if job.key in failures), None)


def _learner(fit: Fit) -> str:
    """Give the name of the learning algorithm that this job fits."""
    return fit.recipe.learner.name
