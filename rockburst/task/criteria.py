"""An empirical criterion: a rule of thumb that grades one quantity by fixed cuts."""

from dataclasses import dataclass

import numpy as np

from rockburst.errors import UserError
from rockburst.task.language import _


@dataclass(frozen=True)
class Criterion:
    """Grades a row by where one of its features lies among fixed cuts."""

    name: str
    feature: str
    cuts: tuple[float, ...]
    """The values between one grade and the next. They fall if less of the feature is worse."""
    title: str = ""

    def check(self, grades: int) -> None:
        """Refuse cuts that are out of order, or do not suit this number of grades."""
        steps = np.sign(np.diff(self.cuts))
        ordered = abs(steps.sum()) == len(steps) and np.isfinite(self.cuts).all()
        if len(self.cuts) != grades - 1 or not ordered:
            raise UserError(
                _(
                    "The criterion {name} needs {count} cuts, one between each two grades, "
                    "which all rise or all fall."
                ).format(name=self.name, count=grades - 1)
            )

    def grade(self, values: np.ndarray) -> np.ndarray:
        """Grade each value, counted from 0, or -1 for NaN. A value on a cut takes the higher."""
        # Rounded, because 5.1 / 17 must count as 0.3 although floating point gives less.
        grades = np.digitize(np.round(values, 9), self.cuts, right=self.cuts[0] > self.cuts[-1])
        return np.where(np.isnan(values), -1, grades)
