"""A sweep from start to end. This is the only place that calls each of its parts in turn."""

from contextlib import closing
from dataclasses import asdict

from mlflow.entities import Run

from experiments import display, overview
from experiments.compute.head_start import HeadStart
from experiments.compute.schedule import Failed
from experiments.config.grid import Grid
from experiments.config.point import Point
from experiments.selection import ranking
from experiments.selection.decision import Decision
from experiments.selection.promotion import Promotion, prepare_promotions
from experiments.tracking.outside_test import score_runs
from experiments.tracking.record import Record, parent_run
from experiments.tracking.runs import Results, Tracker
from experiments.tracking.store import Store
from rockburst.errors import Inapplicable, UserError
from rockburst.store.connection import redact


def sweep(grid: Grid, head_start: HeadStart) -> Record:
    """Give each of the grid's points a run, rank the runs, promote the best, and print it all."""
    display.opening(grid)
    store = Store.open(create=True)
    with parent_run(store, grid) as (parent, record):
        # A champion is judged on the sweep's own folds, so its recipe may join the points.
        promotions = prepare_promotions(store, grid.points, grid.settings)
        refits = [point for promotion in promotions for point in promotion.refit_points]
        points = list(dict.fromkeys([*grid.points, *refits]))

        results = _run_points(points, grid, head_start, Tracker(store, parent))
        runs = _record_results(record, grid.points, results)
        boards = ranking.boards(store, runs.values())

        decisions = _promote(record, promotions, boards, results)
        record.decisions = list(map(asdict, decisions))
        record.promotion = [line for decision in decisions for line in decision.lines()]

        test_lines = score_runs(store, [(point.dataset, run) for point, run in runs.items()])
        overview.publish(store, parent, record, boards)
    display.closing(store, parent, record, boards, test_lines)
    if record.failed:
        raise UserError(f"{len(record.failed)} of {len(grid.points)} runs failed.")
    if not record.runs:
        raise UserError(f"Every point was skipped: {next(iter(record.skipped.values()))}")
    return record


def _run_points(
    points: list[Point], grid: Grid, head_start: HeadStart, tracker: Tracker
) -> Results:
    """Reuse the points' finished runs. Compute the others, and log each as it is done."""
    reused = tracker.reuse(points)
    schedule = head_start.hand_over([point for point in points if point not in reused])
    with (
        display.progress(len(points), len(reused), schedule) as advance,
        closing(schedule.run(grid.settings, grid.cluster, advance)) as outcomes,
    ):
        logged = tracker.log(outcomes, advance)
    if schedule.bundles:
        schedule.cache.trim(grid.settings["cache_gb"])
    return {**reused, **logged}


def _record_results(record: Record, points: list[Point], results: Results) -> dict[Point, Run]:
    """Note what became of each of these points, and return the runs that finished."""
    runs = {}
    for point in points:
        match results[point]:
            case Inapplicable() as reason:
                record.skipped[point.name] = str(reason)
            case Failed(reason):
                record.failed[point.name] = redact(reason)
            case run:
                runs[point] = run
    record.runs = [run.info.run_id for run in runs.values()]
    record.comparisons = sorted({point.comparison for point in runs})
    return runs


def _promote(
    record: Record, promotions: list[Promotion], boards: list[ranking.Board], results: Results
) -> list[Decision]:
    """Decide each registered name's champion, or say why this sweep may promote nothing."""
    if record.failed:
        return [Decision(None, "runs failed, so no alias moved")]
    if not boards:
        return [Decision(None, "no run finished")]
    if not promotions:
        return [Decision(None, "runs under protocol=paper are leaky")]
    return [promotion.carry_out(boards, results) for promotion in promotions]
