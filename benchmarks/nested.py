"""A whole sweep, with its choice of champion, redone inside each outer site fold."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from experiments.config.grid import Grid, read_grid
from experiments.execution.cache import Cache
from experiments.execution.schedule import Computed, Failed, Schedule
from experiments.selection.eligibility import objection
from rockburst.cases.table import Cases
from rockburst.evaluation.fits import unpack
from rockburst.evaluation.protocols import assign
from rockburst.evaluation.scoring import score_predictions
from rockburst.model.fitted import Model
from rockburst.schema import INPUTS

BEST = ("data=published", "experiment=best")
SHOWN = (
    *("accuracy", "qwk", "rps", "strong_recall"),
    *("plan_strong_recall", "plan_over_by_two", "range_coverage", "range_width"),
)


@dataclass(frozen=True, eq=False)
class Fold:
    cases: pd.DataFrame
    """The held-out cases, with their `repeat`, `fold`, `case` and `truth`."""
    name: str
    champion: Model

    def answers(self, blanked: tuple[str, ...] = ()) -> pd.DataFrame:
        """The cases with the champion's answers, when these inputs are withheld."""
        inputs = np.where(np.isin(INPUTS, blanked), np.nan, self.cases[list(INPUTS)])
        return self.cases.assign(**self.champion.answer(inputs).columns())


def outer_folds(arguments: list[str]) -> list[Fold]:
    """Those of `experiment=best` on the published cases, unless the arguments say otherwise."""
    grid = read_grid([*BEST, *arguments])
    cases, folds = grid.points[0].dataset.cases, []
    for repeat, assignment in enumerate(assign(cases, grid.points[0].protocol)):
        table = cases.distinct.rename(columns={"grade": "truth"}).reset_index(names="case")
        for _, held in table.assign(repeat=repeat, fold=assignment.folds).groupby("fold"):
            rest = replace(cases, rows=cases.rows[~cases.rows["site"].isin(held["site"])])
            folds.append(Fold(held, *_champion(grid, rest)))
    return folds


def mean_scores(answers: pd.DataFrame) -> pd.Series:
    """Folds pooled, then the mean over the fold assignments."""
    scores = pd.DataFrame(score_predictions(table) for _, table in answers.groupby("repeat"))
    return scores.mean().filter(SHOWN)


def _champion(grid: Grid, cases: Cases) -> tuple[str, Model]:
    """As promotion chooses it in an empty registry: the eligible point with the lowest RPS."""
    points = [replace(p, dataset=replace(p.dataset, cases=cases)) for p in grid.points]
    eligible = {}
    for point, outcome in Schedule(points, Cache.open()).run(grid.settings, None):
        if isinstance(outcome, Failed):
            raise RuntimeError(f"{point.name} failed: {outcome.reason}")
        limits = grid.settings["promotion"]
        if isinstance(outcome, Computed) and not objection(outcome.result.metrics, limits):
            eligible[point.name] = outcome
    if not eligible:
        raise RuntimeError("In one outer fold, no run is eligible.")
    name = min(eligible, key=lambda name: eligible[name].result.metrics["rps"])
    members = [unpack(member) if member else None for member in eligible[name].members]
    return name, Model(members, unpack(eligible[name].result.head), cases.distinct, card={})
