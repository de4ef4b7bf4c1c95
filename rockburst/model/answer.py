"""What a model says about some rows, in numbers. Grades are counted from 0, the mildest."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from rockburst.learning.scores import forecast_scores, plan_scores, range_scores
from rockburst.task.definition import Task

GRADED = ("grade", "plan_for", "grade_low", "grade_high")


@dataclass(frozen=True, eq=False)
class Answer:
    """A model's answer for some rows.

    Attributes:
        probabilities: (rows, grades).
        grade: The most likely grade of each row.
        plan_for: The grade to plan for.
        grade_low: The mildest grade of the range that should hold the true one.
        grade_high: The worst grade of that range.
        held: Which plans a site's log holds above what their probabilities call for, if any.
    """

    probabilities: np.ndarray
    grade: np.ndarray
    plan_for: np.ndarray
    grade_low: np.ndarray
    grade_high: np.ndarray
    held: np.ndarray | None = None

    def columns(self, task: Task) -> dict[str, np.ndarray]:
        """Give the probabilities and the grades under the names of their columns."""
        shares = dict(zip(task.probability_names, self.probabilities.T, strict=True))
        return shares | {name: getattr(self, name) for name in GRADED}

    def scores(self, truth: np.ndarray, task: Task) -> dict[str, float]:
        """Score the probabilities, the plan and the range against the true grades."""
        return (
            forecast_scores(truth, self.probabilities, task.grade_names)
            | plan_scores(truth, self.plan_for, task.grade_names)
            | range_scores(truth, self.grade_low, self.grade_high)
        )

    def with_rows(self, rows: np.ndarray, other: Answer) -> Self:
        """Copy this answer, with the rows of a mask taken from another answer for the same rows."""
        grades = {n: np.where(rows, getattr(other, n), getattr(self, n)) for n in GRADED}
        probabilities = np.where(rows[:, None], other.probabilities, self.probabilities)
        return type(self)(probabilities, **grades)

    def planned_for_at_least(self, floors: np.ndarray) -> Self:
        """Raise each plan to its floor, and let the range hold the new plan."""
        held = floors > self.plan_for
        return replace(
            self,
            plan_for=np.maximum(self.plan_for, floors),
            grade_high=np.maximum(self.grade_high, floors),
            held=held if self.held is None else held | self.held,
        )

    def widened(self, rows: np.ndarray) -> Self:
        """Add the likelier neighbour to each range of one grade, in the rows of a mask."""
        single = rows & (self.grade_low == self.grade_high)
        if not single.any():
            return self
        padded = np.pad(self.probabilities, [(0, 0), (1, 1)], constant_values=-1)
        each = np.arange(len(single))
        up = padded[each, self.grade_low + 2] >= padded[each, self.grade_low]
        low, high = self.grade_low - (single & ~up), self.grade_high + (single & up)
        return replace(self, grade_low=low, grade_high=high)
