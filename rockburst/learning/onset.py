"""The onset of failure: rock bursts only where the stress is high enough to crack it.

This is the first part of a hurdle model. The chance of exceeding a grade is the chance that the
wall fails, times the chance of exceeding that grade where it does. A learner supplies the second.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit

from rockburst.learning.imputer import TINY

MARGIN = 0.9
"""Half of all walls fail at this share of the lowest load that is known to cause a burst."""
STEEPNESS = 16
"""The slope of the log-odds of failure against the logarithm of the load. At 80% of that lowest
load 13% of walls fail, at the load itself 84%, and at 120% of it 99%."""


@dataclass(frozen=True)
class Onset:
    """The chance that the wall fails, as a logistic curve in the logarithm of a load."""

    lowest_load: float
    """The lowest load, such as σθ/σc, that is known to cause a burst."""

    @classmethod
    def of(cls, declared: float, burst_loads: np.ndarray) -> Self:
        """Take the task's onset, or the lowest load of a training case that burst if that is less.

        Quiet cases never raise it, because another site may burst where these did not.
        """
        return cls(max(float(burst_loads.min(initial=declared)), TINY))

    def failure_chance(self, loads: np.ndarray) -> np.ndarray:
        """Return the chance that the wall fails under each load."""
        return expit(STEEPNESS * np.log(np.maximum(loads, TINY) / (MARGIN * self.lowest_load)))
