"""Fitting during the seconds that a sweep needs to import MLflow and open its store."""

from experiments.compute.cache import Cache
from experiments.compute.pool import Dispatcher, start_workers, stop_workers
from experiments.compute.schedule import Schedule
from experiments.config.grid import Grid
from experiments.config.point import Point

# Planning every point of a large grid would take long. The last ones are the likeliest to be new.
POINTS = 32


class HeadStart:
    """Sets the workers to some of a grid's jobs, before it is known which points have runs already.

    The results go to the cache, where the sweep's own schedule finds them. A job that fails is
    tried again and reported by that schedule.
    """

    def __init__(self, grid: Grid, may_fork: bool) -> None:
        self.cache = Cache.open()
        bundles = [] if grid.cluster else Schedule(grid.points[-POINTS:], self.cache).bundles
        self._jobs = {job.key: job for bundle in bundles for job in bundle.jobs}
        self._dispatcher = None
        if bundles:
            workers = start_workers(bundles, grid.settings["workers"], may_fork)
            self._dispatcher = Dispatcher(bundles, self.cache, workers)

    def hand_over(self, points: list[Point]) -> Schedule:
        """Give out no more work, and plan all that these points need."""
        schedule = Schedule(points, self.cache, self._jobs.keys())
        self._abandon()
        return schedule

    def close(self) -> None:
        """End the workers if they may still be busy with jobs that the sweep has no use for."""
        self._abandon()
        if not all(job in self.cache for job in self._jobs.values()):
            stop_workers()

    def _abandon(self) -> None:
        """Give out no more work."""
        if self._dispatcher:
            self._dispatcher.abandoned.set()
