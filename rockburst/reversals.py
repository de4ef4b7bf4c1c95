"""Does a model ever say that more stress, or more stored energy, is safer?"""

from itertools import product

import numpy as np

from rockburst.head import Answer
from rockburst.scores import LEVELS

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
    """The largest falls on `GRID`, in grades, as σθ or Wet rises by any number of steps."""
    return {
        "reversal": _largest_fall(answer.probabilities @ LEVELS),
        "plan_reversal": _largest_fall(answer.plan_for),
    }


def _largest_fall(values: np.ndarray) -> float:
    values = values.reshape(SHAPE)
    return max(float((np.maximum.accumulate(values, axis) - values).max()) for axis in (1, 2))
