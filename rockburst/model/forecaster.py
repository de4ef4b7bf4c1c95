"""From inputs to probabilities: the fitted members and their fusion.

This is the part of a model that is pickled, and that is always run by the code it was fitted with.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from rockburst.learning.fusion import Fusion


class Forecasts(Protocol):
    """Anything that gives probabilities for a task's inputs, such as a member."""

    def predict_proba(self, inputs: np.ndarray) -> np.ndarray:
        """Return probabilities of shape (rows, grades). An input that is NaN is missing."""


@dataclass(frozen=True, eq=False)
class Forecaster:
    """Fitted members and their fusion."""

    members: list[Forecasts | None]
    """In the recipe's order. A member that the fusion gives no weight may be left out."""
    fusion: Fusion

    def predict_proba(self, inputs: np.ndarray) -> np.ndarray:
        """Return probabilities of shape (rows, grades), for inputs of shape (rows, inputs)."""
        given = {i: each.predict_proba(inputs) for i, each in enumerate(self.members) if each}
        nothing = np.zeros_like(next(iter(given.values())))
        members = [given.get(index, nothing) for index in range(len(self.members))]
        return self.fusion.predict_proba(np.stack(members))
