"""A sweep from start to end: reuse what is finished, compute and log the rest, then promote."""

import time
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import asdict, dataclass

from mlflow.entities import Run

from experiments import display
from experiments.compute.cache import Cache
from experiments.compute.helpers import TRIAL
from experiments.compute.schedule import Failed, Outcome, Schedule
from experiments.config.grid import Grid
from experiments.config.point import Point
from experiments.selection import ranking
from experiments.selection.decision import Decision
from experiments.selection.promotion import decide
from experiments.tracking.database import empty_database, missing_database
from experiments.tracking.outside_test import score_runs
from experiments.tracking.overview import publish
from experiments.tracking.record import Record, parent_run
from experiments.tracking.runs import Tracker
from experiments.tracking.store import Store
from rockburst.errors import Inapplicable, UserError
from rockburst.store.connection import redact

BATCH_RUNS = 16
BATCH_SECONDS = 0.25

RunOrReason = Run | Inapplicable | Failed


def sweep(grid: Grid) -> Record:
    """Give each of the grid's points a run, print the leaderboard, and return the record."""
    cache = Cache.open()
    if missing_database():  # Its template is made while the workers' parent is still importing.
        empty_database()
    display.opening(grid)
    store = Store.open(create=True)
    with parent_run(store, grid) as (parent, record):
        runner = _Runner(grid, cache, Tracker(store, parent))
        finished = []
        for point, result in runner.complete(grid.points).items():
            if isinstance(result, Inapplicable):
                record.skipped[point.name] = str(result)
            elif isinstance(result, Failed):
                record.failed[point.name] = redact(result.reason)
            else:
                finished.append((point.dataset, result))
        runs = [run for _, run in finished]
        record.runs = [run.info.run_id for run in runs]
        record.comparisons = sorted({run.data.tags["comparison"] for run in runs})
        boards = ranking.boards(store, runs)
        if record.failed:
            decisions = [Decision(None, "runs failed, so no alias moved")]
        else:
            decisions = decide(store, boards, grid.points, grid.settings, runner.run_point)
        record.decisions = list(map(asdict, decisions))
        record.promotion = [line for decision in decisions for line in decision.lines()]
        test_lines = score_runs(store, finished)
        publish(store, parent, record, boards)
    if runner.computed:
        cache.trim(grid.settings["cache_gb"])
    display.closing(store, parent, record, boards, test_lines)
    if record.failed:
        raise UserError(f"{len(record.failed)} of {len(grid.points)} runs failed.")
    return record


@dataclass
class _Runner:
    grid: Grid
    cache: Cache
    tracker: Tracker
    computed: bool = False
    """Whether anything was added to the cache."""

    def complete(self, points: list[Point]) -> dict[Point, RunOrReason]:
        """Each point's finished run, or why it has none."""
        reused = self.tracker.reuse(points)
        results: dict[Point, RunOrReason] = {p: reused[p.key] for p in points if p.key in reused}
        pending = [point for point in points if point not in results]
        if not all(point.protocol.leaky for point in pending):
            TRIAL.warm_up()
        schedule = Schedule(pending, self.cache)
        self.computed |= bool(schedule.bundles)
        logged: dict[str, Point] = {}
        with (
            display.progress(len(points), len(results), schedule) as tick,
            closing(schedule.run(self.grid.settings, self.grid.cluster, tick)) as outcomes,
        ):
            for batch in _batches(outcomes):
                results |= {p: why for p, why in batch if isinstance(why, Inapplicable | Failed)}
                ran = [
                    (p, outcome) for p, outcome in batch if not isinstance(outcome, Inapplicable)
                ]
                ids = self.tracker.log(ran)
                logged |= {run_id: point for run_id, (point, _) in zip(ids, ran, strict=True)}
                for _ in batch:
                    tick()
        for run in self.tracker.store.runs(list(logged)):
            results.setdefault(logged[run.info.run_id], run)
        return results

    def run_point(self, point: Point) -> Run | str:
        """The finished run of a point that is not the grid's, or why it has none."""
        result = self.complete([point])[point]
        if isinstance(result, Failed):
            return result.reason
        return str(result) if isinstance(result, Inapplicable) else result


def _batches(outcomes: Iterable[tuple[Point, Outcome]]) -> Iterator[list[tuple[Point, Outcome]]]:
    """Outcomes that come quickly are logged together, and one that took long is logged at once."""
    batch, begun = [], time.monotonic()
    for outcome in outcomes:
        batch.append(outcome)
        if len(batch) == BATCH_RUNS or time.monotonic() - begun > BATCH_SECONDS:
            yield batch
            batch, begun = [], time.monotonic()
    if batch:
        yield batch
