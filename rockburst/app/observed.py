"""A site's log of observed grades: reading it beside a table, and what it taught the model."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rockburst.app.report.places import Places
from rockburst.app.words import counted
from rockburst.model.answer import Answer
from rockburst.model.fitted import Model
from rockburst.model.local.summary import Learned, summarise
from rockburst.tables.table import Table, graded

LOG_LABELS = ("chainage", "grade")


@dataclass(frozen=True, eq=False)
class Log:
    """Stretches behind the face, in the order of excavation. A blank grade was not observed."""

    table: Table

    def __post_init__(self) -> None:
        self.table.require("grade")

    @cached_property
    def problems(self) -> np.ndarray:
        return graded(self.table)[1]

    @cached_property
    def grades(self) -> np.ndarray:
        """Counted from 0, and NaN for a row that has no grade or cannot be used."""
        return np.where(self.problems == "", graded(self.table)[0]["grade"], np.nan)

    @property
    def observed(self) -> np.ndarray:
        return ~np.isnan(self.grades)

    def teach(self, model: Model) -> Model:
        return model.learning_from(self.table.measured[self.observed], self.grades[self.observed])


@dataclass(frozen=True)
class Change:
    """A stretch ahead whose plan or likeliest grade the log changed, each as (before, after)."""

    position: int
    plan: tuple[int, int]
    grade: tuple[int, int]


@dataclass(frozen=True, eq=False)
class Lesson:
    log: Log
    learned: Learned
    before: Answer
    """For the rows `ahead`, without the log."""
    after: Answer
    ahead: np.ndarray

    @classmethod
    def of(cls, log: Log, model: Model, taught: Model, table: Table, ahead: np.ndarray) -> Lesson:
        rows = table.measured[ahead]
        return cls(log, summarise(taught), model.answer(rows), taught.answer(rows), ahead)

    @cached_property
    def places(self) -> Places:
        return Places(self.log.table)

    @cached_property
    def changes(self) -> list[Change]:
        plans = np.c_[self.before.plan_for, self.after.plan_for]
        grades = np.c_[self.before.grade, self.after.grade]
        changed = np.flatnonzero((np.diff(plans) | np.diff(grades))[:, 0])
        positions = np.flatnonzero(self.ahead).tolist()
        return [Change(positions[at], tuple(plans[at]), tuple(grades[at])) for at in changed]

    def lines(self) -> list[str]:
        labels = list(map(self.places.row, np.flatnonzero(self.log.observed).tolist()))
        steps = self.after.plan_for - self.before.plan_for
        ahead = (
            f"Of {counted(len(steps), 'stretch', 'stretches')} ahead, the plan rose for "
            f"{np.sum(steps > 0):,} and fell for {np.sum(steps < 0):,}."
        )
        return [*self.learned.lines(labels), ahead]
