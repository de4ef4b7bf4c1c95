"""Does a model ever say that more stress, or more stored energy, is safer?"""

from itertools import product

import numpy as np

from rockburst.evaluation.scores import LEVELS
from rockburst.model.answer import Answer

SIGMA_C = (60, 110, 170)
BRITTLENESS = (12, 25)
STRESS_RATIO = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8, 1.0)
WET = (1, 2, 3, 4, 5, 6.5, 8, 10)
SHAPE = (-1, len(STRESS_RATIO), len(WET))
GRID = np.array(
    [
        [ratio * sigma_c, sigma_c, sigma_c / brittleness, wet]
        for sigma_c, brittleness, ratio, wet in product(SIGMA_C, BRITTLENESS, STRESS_RATIO, WET)
    ]
)


def reversal_scores(answer: Answer) -> dict[str, float]:
    """The largest falls on `GRID`, as σθ or Wet rises by any number of steps.

    `reversal` is the fall of the expected grade. `plan_reversal` is, wherever `plan_for` falls,
    the fall in the chance of reaching the grade that was planned for. A count of grades could
    not tell a change of mind from a flicker at the threshold.
    """
    before, after = _rises()
    expected, plan = answer.probabilities @ LEVELS, answer.plan_for
    lost = answer.probabilities[before] - answer.probabilities[after]
    chance_lost = lost.sum(axis=1, where=plan[before, None] <= LEVELS)
    return {
        "reversal": float(np.max(expected[before] - expected[after], initial=0)),
        "plan_reversal": float(chance_lost.max(where=plan[after] < plan[before], initial=0)),
    }


def _rises() -> np.ndarray:
    """Every pair of rows of `GRID` in which the second differs only by more σθ, or more Wet."""
    rows = np.arange(len(GRID)).reshape(SHAPE)
    pairs = [rows.take(np.triu_indices(SHAPE[axis], 1), axis) for axis in (1, 2)]
    return np.hstack(
        [np.moveaxis(pair, axis, 0).reshape(2, -1) for axis, pair in enumerate(pairs, start=1)]
    )
