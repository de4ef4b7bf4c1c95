"""A whole sweep, with its choice of champion, redone inside each outer site fold."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from mlflow.entities import Metric, Run, RunData, RunInfo

from experiments.compute.cache import Cache
from experiments.compute.schedule import Computed, Failed, Schedule
from experiments.config.grid import Grid, read_grid
from experiments.config.point import Point
from experiments.selection.contest import Contest
from experiments.selection.ranking import Board, comparable
from experiments.selection.rules import decide
from experiments.tracking import contents, names
from rockburst.cases.table import Cases
from rockburst.evaluation.predictions import score_predictions
from rockburst.evaluation.protocols import make_splits
from rockburst.learning.packing import unpack
from rockburst.model.fitted import Model
from rockburst.model.forecaster import Forecaster
from rockburst.task.definition import Task
from rockburst.task.measurements import Measurements

BEST = ("data=published", "experiment=best")


@dataclass(frozen=True, eq=False)
class Fold:
    cases: pd.DataFrame
    """The held-out cases, with their `repeat`, `fold`, `case` and `truth`."""
    name: str
    champion: Model

    def answers(self, blanked: tuple[str, ...] = (), risk: float | None = None) -> pd.DataFrame:
        """The cases with the champion's answers, when these inputs are withheld."""
        task = self.champion.task
        inputs = np.where(np.isin(task.input_names, blanked), np.nan, task.encode(self.cases))
        answer = self.champion.at_risk(risk).answer(Measurements.exact(inputs))
        return self.cases.assign(**answer.columns(task))


def outer_folds(arguments: list[str]) -> list[Fold]:
    """Those of `experiment=best` on the published cases, unless the arguments say otherwise."""
    grid = read_grid([*BEST, *arguments])
    cases, folds = grid.points[0].dataset.cases, []
    for repeat, split in enumerate(make_splits(cases, grid.points[0].protocol)):
        table = cases.distinct.rename(columns={"grade": "truth"}).reset_index(names="case")
        for _, held in table.assign(repeat=repeat, fold=split.folds).groupby("fold"):
            rest = replace(cases, rows=cases.rows[~cases.rows["site"].isin(held["site"])])
            folds.append(Fold(held, *_champion(grid, rest)))
    return folds


def mean_scores(answers: pd.DataFrame, task: Task) -> pd.Series:
    """Folds pooled, then the mean over the splits."""
    scores = pd.DataFrame(score_predictions(table, task) for _, table in answers.groupby("repeat"))
    shown = f"^(accuracy|qwk|rps|{task.grade_names[-1]}_recall|plan_.*|range_.*)$"
    return scores.mean().filter(regex=shown)


def _champion(grid: Grid, cases: Cases) -> tuple[str, Model]:
    """The model that this sweep would promote in an empty registry."""
    points = [replace(p, dataset=replace(p.dataset, cases=cases)) for p in grid.points]
    computed = {}
    for point, outcome in Schedule(points, Cache.open()).run(grid.settings, None):
        if isinstance(outcome, Failed):
            raise RuntimeError(f"{point.name} failed: {outcome.reason}")
        if isinstance(outcome, Computed):
            computed[point.name] = point, outcome
    choice = decide(Contest(_board(computed), grid.settings["promotion"]))
    if not choice.challenger:
        raise RuntimeError(f"In one outer fold, nothing is promoted: {choice.reason}.")
    name = choice.challenger.info.run_id
    point, best = computed[name]
    members, seen = [unpack(each) if each else None for each in best.members], best.result.held_out
    forecaster = Forecaster(members, unpack(best.result.fusion))
    return name, Model.unlogged(cases.task, point.recipe, forecaster, cases.distinct, seen)


def _board(computed: dict[str, tuple[Point, Computed]]) -> Board:
    """Rank the runs that a sweep would log, without a store. Each has its name for an id."""
    runs, sites = [], {}
    for name, (point, outcome) in computed.items():
        metrics = [Metric(key, value, 0, 0) for key, value in outcome.result.metrics.items()]
        data = RunData(metrics, names.params(point.params), names.tags(contents.identity(point)))
        runs.append(Run(RunInfo(name, "0", "", "FINISHED", 0, 0, "active"), data))
        sites[name] = contents.site_scores(outcome.result.predictions)
    return Board.from_site_scores(comparable(runs)[0], sites)
