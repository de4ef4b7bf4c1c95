"""What a model has learned from a site's log, in numbers."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from rockburst.model.answer import Answer
from rockburst.model.fitted import Model
from rockburst.task.definition import Task

CONFIDENCE = 0.9
UNLIKELY = 0.05
"""A logged grade is doubted if it has less than this chance, and is two grades too mild."""


@dataclass(frozen=True, eq=False)
class LogSummary:
    """How a site's cases compare with the model's forecasts for them.

    Attributes:
        task: The model's task.
        grades: The observed grade of each case, from 0.
        with_learning: The answer for each case, from the cases before it alone.
        without_learning: The answer for each case without the log.
        shift: By how many grades the cases were harder, on average, than the model expected.
        interval: The shift's 90% interval, which takes the cases as independent.
        doubted: The positions of cases that were far milder than the model and the rest of the
            log suggest. A burst is never doubted for being too hard.
    """

    task: Task
    grades: np.ndarray
    with_learning: Answer
    without_learning: Answer
    shift: float
    interval: tuple[float, float]
    doubted: np.ndarray

    @property
    def scores(self) -> dict[str, dict[str, float]]:
        """The metrics on the log, `with` and `without` learning."""
        answers = {"with": self.with_learning, "without": self.without_learning}
        return {name: answer.scores(self.grades, self.task) for name, answer in answers.items()}

    @property
    def verdict(self) -> Literal["harder", "milder", "unclear"]:
        """How the site compares with the training cases, by the shift's interval."""
        low, high = self.interval
        return "harder" if low > 0 else "milder" if high < 0 else "unclear"


def summarise(model: Model) -> LogSummary:
    """Sum up what a model from `Model.learning_from` has learned."""
    site = model.site
    if site is None:
        raise ValueError("This model has learned from no graded stretch.")
    grades, levels = site.grades, np.arange(len(model.task.grades))
    lacking = model.learning.terms.lacking(site.inputs)
    fitted = site.probabilities(site.inputs, site.unlearned)
    unlikely = fitted[np.arange(len(grades)), grades] < UNLIKELY
    return LogSummary(
        model.task,
        grades,
        site.in_turn(model.risk).widened(lacking),
        model.caution.answer(site.unlearned, model.risk).widened(lacking),
        *mean_shift(grades, site.unlearned @ model.caution.calibration),
        doubted=np.flatnonzero(unlikely & (fitted @ levels - grades > 1.5)),
    )


def mean_shift(grades: np.ndarray, chances: np.ndarray) -> tuple[float, tuple[float, float]]:
    """Average the observed less the expected grades, and give a t interval for that mean.

    The interval is no narrower than the `chances`, of the shape (cases, grades), imply.
    """
    from scipy.special import stdtrit

    levels, count = np.arange(chances.shape[1]), len(grades)
    expected = chances @ levels
    excess, half = grades - expected, np.inf
    if count > 1:
        variance = max(excess.var(ddof=1), np.mean(chances @ levels**2 - expected**2))
        half = stdtrit(count - 1, (1 + CONFIDENCE) / 2) * np.sqrt(variance / count)
    low, high = np.clip(excess.mean() + np.array([-half, half]), -levels[-1], levels[-1])
    return float(excess.mean()), (float(low), float(high))
