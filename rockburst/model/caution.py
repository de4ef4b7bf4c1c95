"""An answer to plan on: a cautious grade, and a range of grades that holds the truth."""

from dataclasses import dataclass
from math import ceil

import numpy as np

from rockburst.errors import UserError
from rockburst.learning.scores import gaps
from rockburst.model.answer import Answer
from rockburst.task.language import _

CERTAIN = 2.0
"""A plausibility above any probability."""


@dataclass(frozen=True, eq=False)
class Caution:
    """The rule that turns probabilities into a grade to plan for and a range of grades."""

    risk: float
    """The chance that `plan_for` may be exceeded."""
    calibration: np.ndarray
    """A matrix of shape (grades, grades). Probabilities times it are the calibrated chances."""
    threshold: float
    """The least plausibility that a grade needs to be in the range."""

    def answer(self, probabilities: np.ndarray, risk: float | None = None) -> Answer:
        """Give the likeliest grade, the plan and the range, for probabilities of (rows, grades).

        Another `risk` gives another plan. The range grows to hold that plan, and never shrinks.
        """
        grade, chances = probabilities.argmax(axis=1), probabilities @ self.calibration
        inside = _plausibility(chances, grade, self.risk) >= self.threshold
        plan_for = _plan(chances, grade, risk or self.risk)
        highest = inside.shape[1] - 1 - inside[:, ::-1].argmax(axis=1)
        low, high = inside.argmax(axis=1), np.maximum(highest, plan_for)
        return Answer(probabilities, grade, plan_for, low, high)


def calibrate(
    probabilities: np.ndarray, truth: np.ndarray, *, risk: float, level: float
) -> Caution:
    """Learn how far to trust a model, from its probabilities for cases that it had not seen.

    Args:
        probabilities: Of shape (cases, grades).
        truth: Each case's observed grade, from 0.
        risk: The chance that the plan may be exceeded.
        level: The share of cases whose grade the range should hold.
    """
    check_level(level, len(truth))
    outcomes = np.eye(probabilities.shape[1])[truth]
    calibration = _calibration(probabilities, outcomes)
    return with_range(probabilities, outcomes, calibration, risk=risk, level=level)


def with_range(
    probabilities: np.ndarray,
    outcomes: np.ndarray,
    calibration: np.ndarray,
    *,
    risk: float,
    level: float,
) -> Caution:
    """Make a `Caution` whose range holds `level` of the outcomes, by conformal prediction.

    Args:
        probabilities: Of shape (cases, grades).
        outcomes: Of the same shape. Each row sums to 1, and is one-hot where the grade is known.
        calibration: The calibration matrix, of shape (grades, grades).
        risk: The chance that the plan may be exceeded.
        level: The share of the outcomes that the range should hold.
    """
    plausibility = _plausibility(probabilities @ calibration, probabilities.argmax(axis=1), risk)
    order = np.argsort(-plausibility, axis=None)
    held = np.cumsum(outcomes.ravel()[order])
    last = min(int(np.searchsorted(held, _needed(level, len(outcomes)) - 1e-9)), len(order) - 1)
    return Caution(risk, calibration, float(plausibility.ravel()[order[last]]))


def check_risk(risk: float) -> None:
    """Refuse a risk that is not between 0 and 1."""
    if not 0 < risk < 1:
        message = _("The risk is a chance above 0 and below 1, such as 0.2, not {risk}.")
        raise UserError(message.format(risk=risk))


def cases_needed(level: float) -> int:
    """Return the fewest cases on which a range can be calibrated to this level."""
    return ceil(round(level / (1 - level), 6))


def check_level(level: float, cases: int) -> None:
    """Refuse a level that this number of cases is too small to calibrate."""
    if cases < cases_needed(level):
        raise UserError(
            f"caution.level={level} needs at least {cases_needed(level)} cases to "
            f"calibrate on, and a training fold has {cases}. Lower it, or add cases."
        )


def chance_above(probabilities: np.ndarray) -> np.ndarray:
    """Return the chance that each grade is exceeded. The grades are the last axis."""
    return 1 - np.cumsum(probabilities, axis=-1)


def _calibration(probabilities: np.ndarray, outcomes: np.ndarray) -> np.ndarray:
    """Fit the calibration matrix: a blend of the identity and the soft confusion matrix.

    The blend is the one with the lowest RPS. It is the identity for a model that was not too sure,
    and the confusion matrix for one that is always certain.
    """
    levels = outcomes.shape[1]
    counts = probabilities.T @ outcomes + 0.5 ** np.abs(gaps(levels)) / 2
    # Stating a worse grade must never lower the chance of exceeding any.
    above = np.maximum.accumulate(chance_above(counts / counts.sum(axis=1, keepdims=True)))
    came_true = -np.diff(above, prepend=1)
    error = chance_above(outcomes) - chance_above(probabilities)
    change = chance_above(probabilities @ came_true) - chance_above(probabilities)
    share = np.clip(np.sum(error * change) / max(np.sum(change**2), 1e-12), 0, 1)
    return (1 - share) * np.eye(levels) + share * came_true


def _plan(chances: np.ndarray, grade: np.ndarray, risk: float) -> np.ndarray:
    """Find the lowest grade that is exceeded with a chance of at most `risk`, from `grade` up."""
    too_likely = np.round(chance_above(chances)[:, :-1], 12) > risk
    return np.maximum(too_likely.sum(axis=1), grade)


def _plausibility(chances: np.ndarray, grade: np.ndarray, risk: float) -> np.ndarray:
    """Score each grade for the range, so that any threshold on the score leaves adjacent grades.

    The scores are the chances with their dips filled. The most likely grade and the plan get
    a score above any threshold.
    """
    levels, plan_for = np.arange(chances.shape[1]), _plan(chances, grade, risk)
    # A trace of each grade leaks to its neighbours, which ranks grades that were given 0.
    smooth = chances @ 1e-3 ** np.abs(gaps(len(levels)))
    smooth[(grade[:, None] == levels) | (plan_for[:, None] == levels)] = CERTAIN
    rising = np.maximum.accumulate(smooth, axis=1)
    falling = np.maximum.accumulate(smooth[:, ::-1], axis=1)[:, ::-1]
    return np.round(np.minimum(rising, falling), 12)


def _needed(level: float, cases: int) -> int:
    """Count the calibration cases that a range must hold, to hold `level` of new cases."""
    return ceil(round(level * (cases + 1), 6))
