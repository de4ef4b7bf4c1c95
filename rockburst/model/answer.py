"""What a model says about some rows, in numbers. Grades are counted from 0, the mildest."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from rockburst.learning.scores import forecast_scores, plan_scores, range_scores
from rockburst.task.definition import Task

GRADED = ("grade", "plan_for", "grade_low", "grade_high")


@dataclass(frozen=True, eq=False)
class Answer:
    probabilities: np.ndarray
    grade: np.ndarray
    plan_for: np.ndarray
    grade_low: np.ndarray
    grade_high: np.ndarray

    def columns(self, task: Task) -> dict[str, np.ndarray]:
        shares = dict(zip(task.probability_names, self.probabilities.T, strict=True))
        return shares | {name: getattr(self, name) for name in GRADED}

    def scores(self, truth: np.ndarray, task: Task) -> dict[str, float]:
        """The metrics of the probabilities, the plan and the range."""
        return (
            forecast_scores(truth, self.probabilities, task.grade_names)
            | plan_scores(truth, self.plan_for, task.grade_names)
            | range_scores(truth, self.grade_low, self.grade_high)
        )

    def widened(self, rows: np.ndarray) -> Self:
        """In these rows, a range of one grade gains its likelier neighbour."""
        single = rows & (self.grade_low == self.grade_high)
        if not single.any():
            return self
        padded = np.pad(self.probabilities, [(0, 0), (1, 1)], constant_values=-1)
        each = np.arange(len(single))
        up = padded[each, self.grade_low + 2] >= padded[each, self.grade_low]
        low, high = self.grade_low - (single & ~up), self.grade_high + (single & up)
        return replace(self, grade_low=low, grade_high=high)
