"""An answer to plan on: a cautious grade, and a range that holds the truth."""

from dataclasses import dataclass
from math import ceil

import numpy as np

from rockburst.errors import UserError
from rockburst.evaluation.scores import GAP, LEVELS
from rockburst.schema import STRONG

TOO_LOW = 1.5
"""What one grade too low costs, where one grade too high costs 1. Two grades cost four times it."""
COSTS = np.geomspace(TOO_LOW, 60, 121)
"""The costs of a missed strong burst that calibration chooses from."""
CERTAIN = 2.0
"""A plausibility above any probability."""


@dataclass(frozen=True)
class Caution:
    cost: float
    """What it costs to plan for moderate and meet a strong burst."""
    threshold: float
    """The least plausibility that a grade needs to be in the range."""

    def plan_for(self, probabilities: np.ndarray) -> np.ndarray:
        return _least_cost(probabilities, self.cost)

    def range(
        self, basis: np.ndarray, grade: np.ndarray, plan_for: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The lowest and highest plausible grade. They enclose `grade` and `plan_for`."""
        inside = _plausibility(basis, grade, plan_for) >= self.threshold
        return inside.argmax(axis=1), STRONG - inside[:, ::-1].argmax(axis=1)


def calibrate(
    basis: np.ndarray, truth: np.ndarray, *, level: float, catch: float, cost: float | None
) -> Caution:
    """Choose the cost and the threshold from out-of-fold probabilities of real rows."""
    check_level(level, len(truth))
    cost = cost or _cost_to_catch(basis[truth == STRONG], catch)
    plausibility = _plausibility(basis, basis.argmax(axis=1), _least_cost(basis, cost))
    of_truth = np.sort(plausibility[np.arange(len(truth)), truth])
    return Caution(cost, float(of_truth[len(truth) - _needed(level, len(truth))]))


def cost_matrix(cost: float) -> np.ndarray:
    """The cost of planning for a grade (column) and meeting another (row).

    Only a missed strong burst is dear. If every grade too low were, catching the strong bursts
    would also raise the plan for quiet rock by two grades.
    """
    matrix = GAP**2 * np.where(GAP < 0, TOO_LOW, 1)
    matrix[STRONG, :STRONG] += cost - TOO_LOW
    return matrix


def check_level(level: float, cases: int) -> None:
    if _needed(level, cases) > cases:
        raise UserError(
            f"caution.level={level} needs at least {ceil(round(level / (1 - level), 6))} cases to "
            f"calibrate on, and a training fold has {cases}. Lower it, or add cases."
        )


def _needed(level: float, cases: int) -> int:
    """How many calibration cases must be got right, for this share of new ones to be."""
    return ceil(round(level * (cases + 1), 6))


def _plausibility(probabilities: np.ndarray, grade: np.ndarray, plan_for: np.ndarray) -> np.ndarray:
    """Probabilities with their dips filled, so that any threshold leaves adjacent grades."""
    # A trace of each grade leaks to its neighbours, which ranks grades that were given 0.
    smooth = probabilities @ 1e-3 ** np.abs(GAP)
    smooth[(grade[:, None] == LEVELS) | (plan_for[:, None] == LEVELS)] = CERTAIN
    rising = np.maximum.accumulate(smooth, axis=1)
    falling = np.maximum.accumulate(smooth[:, ::-1], axis=1)[:, ::-1]
    return np.round(np.minimum(rising, falling), 12)


def _least_cost(probabilities: np.ndarray, cost: float) -> np.ndarray:
    expected = probabilities @ cost_matrix(cost)
    return np.maximum(np.round(expected, 12).argmin(axis=1), probabilities.argmax(axis=1))


def _cost_to_catch(strong: np.ndarray, catch: float) -> float:
    """The lowest cost that plans for this share of the strong bursts, or for most of them."""
    needed = _needed(catch, len(strong))
    if needed > len(strong):  # too few to show that any lower cost is enough
        return float(COSTS[-1])
    caught = np.array([np.sum(_least_cost(strong, cost) == STRONG) for cost in COSTS])
    return float(COSTS[np.argmax(caught >= min(needed, caught.max()))])
