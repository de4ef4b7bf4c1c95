"""Rows of inputs, with how well each value is known."""

from dataclasses import dataclass
from typing import Self

import numpy as np


@dataclass(frozen=True, eq=False)
class Measurements:
    """Rows of inputs with their uncertainty, as three arrays of the shape (rows, inputs)."""

    values: np.ndarray
    """Each value, or the middle of its range, or its mean. NaN is missing."""
    half_ranges: np.ndarray
    """15 for `110-140`, in which every value is as likely as another. Otherwise 0."""
    deviations: np.ndarray
    """15 for `125 ± 15`, a mean with its standard deviation. Otherwise 0."""

    @classmethod
    def exact(cls, values: np.ndarray) -> Self:
        """Make measurements that have no uncertainty."""
        zeros = np.broadcast_to(0.0, values.shape)
        return cls(values, zeros, zeros)

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: np.ndarray | slice | list[int]) -> Self:
        return type(self)(self.values[rows], self.half_ranges[rows], self.deviations[rows])

    @property
    def uncertain(self) -> np.ndarray:
        """Mark the values that are given as a range or with a deviation."""
        return (self.half_ranges > 0) | (self.deviations > 0)
