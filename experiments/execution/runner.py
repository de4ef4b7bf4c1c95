"""One owner for a sweep: skip what is finished, compute and log the rest, then promote."""

from contextlib import closing
from dataclasses import dataclass, replace

from mlflow.entities import Run

from experiments import display
from experiments.config.grid import Grid
from experiments.config.point import MODEL_AXES, Point
from experiments.execution.cache import Cache
from experiments.execution.cluster import Cluster
from experiments.execution.schedule import Failed, Schedule
from experiments.selection.promotion import promote
from experiments.selection.ranking import Bootstrap, comparable
from experiments.tracking.record import Record, parent_run
from experiments.tracking.runs import Tracker
from experiments.tracking.store import Store
from rockburst.errors import Inapplicable, UserError
from rockburst.recipe import Recipe


def sweep(grid: Grid, cluster: Cluster | None = None) -> Record:
    display.opening(grid)
    cache = Cache.open()
    store = Store.open(create=True)
    with parent_run(store, grid) as (parent, record):
        owner = _Sweep(grid, cache, cluster, Tracker(store, parent), record)
        runs = owner.complete(grid.points)
        boards = [Bootstrap.of(store, entries) for entries in comparable(runs)]
        record.runs = [run.info.run_id for run in runs]
        record.comparisons = sorted({run.data.tags["comparison"] for run in runs})
        if record.failed:
            record.promotion = ["No alias moved, because runs failed."]
        else:
            record.promotion = promote(store, boards, grid.settings, owner.refit)
    if owner.computed:
        cache.trim(grid.settings["cache_gb"])
    display.closing(store, grid, record, boards)
    if record.failed:
        raise UserError(f"{len(record.failed)} of {len(grid.points)} runs failed.")
    return record


@dataclass
class _Sweep:
    grid: Grid
    cache: Cache
    cluster: Cluster | None
    tracker: Tracker
    record: Record
    computed: bool = False

    def complete(self, points: list[Point]) -> list[Run]:
        """Give each point a run, or a reason in the record. Return the finished runs."""
        known = self.tracker.finished(points)
        reused = [point for point in points if point.key in known]
        for point in reused:
            self.tracker.label(known[point.key], point)
        schedule = Schedule([point for point in points if point.key not in known], self.cache)
        self.computed |= bool(schedule.tasks)
        logged = []
        with (
            display.progress(len(points), len(reused), schedule) as tick,
            closing(schedule.run(self.grid.settings, self.cluster, tick)) as outcomes,
        ):
            for point, outcome in outcomes:
                if isinstance(outcome, Inapplicable):
                    self.record.skipped[point.name] = str(outcome)
                elif isinstance(outcome, Failed):
                    self.record.failed[point.name] = outcome.reason
                    self.tracker.log(point, outcome)
                else:
                    logged.append(self.tracker.log(point, outcome))
                tick()
        return [known[point.key] for point in reused] + self.tracker.store.runs(logged)

    def refit(self, champion: Run, challenger: Run) -> Run | str:
        like = next(p for p in self.grid.points if p.key == challenger.data.tags["key"])
        point = replace(
            like,
            labels={axis: champion.data.params[axis] for axis in MODEL_AXES},
            recipe=Recipe.from_dict(self.tracker.store.read_json(champion, "recipe.json")),
            model_name=champion.data.tags["model"],
            tags={},
        )
        runs = self.complete([point])
        if point.name in self.record.failed:
            raise UserError(
                f"No champion was chosen: refitting {point.name} on the new cases failed with "
                f"{self.record.failed[point.name]}"
            )
        return runs[0] if runs else self.record.skipped[point.name]
