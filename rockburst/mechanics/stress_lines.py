"""In-situ stresses at any depth, from a few that were measured."""

from dataclasses import dataclass
from typing import Self

import numpy as np

FAR_DEEPER, FAR_SHALLOWER = 1.25, 0.5
"""A depth is far beyond the measurements past these multiples of the deepest and the shallowest."""
LEAST_STRESS = 0.1
"""In MPa. A line with a negative intercept is held at this near the surface."""
WIDEST_SCATTER = 30
"""Directions whose standard deviation is over this many degrees have no useful mean."""


@dataclass(frozen=True, eq=False)
class StressLine:
    """A straight line through one stress against depth.

    Attributes:
        name, symbol: Those of the stress, such as `sigma_v` and σv.
        depths, stresses: The measurements, in metres and MPa.
        intercept, slope: In MPa, and in MPa for each metre.
        proportional: Whether the measurements show no rise with depth, so that the line was drawn
            through the origin and their mean.
    """

    name: str
    symbol: str
    depths: np.ndarray
    stresses: np.ndarray
    intercept: float
    slope: float
    proportional: bool = False

    @classmethod
    def fit(cls, name: str, symbol: str, depths: np.ndarray, stresses: np.ndarray) -> Self:
        """Fit the line by least squares.

        A line that fell with depth would call the deepest ground the safest, so it is not used.

        >>> line = StressLine.fit("sigma_v", "σv", np.array([100, 300]), np.array([4, 10]))
        >>> line.equation, line.at(np.array([500])).round(6).tolist()
        ('σv = 1 + 0.03 z', [16.0])
        """
        offsets = depths - depths.mean()
        covariance = offsets @ (stresses - stresses.mean())
        if covariance <= 1e-9:
            return cls(name, symbol, depths, stresses, 0.0, stresses.mean() / depths.mean(), True)
        slope = covariance / (offsets @ offsets)
        return cls(name, symbol, depths, stresses, stresses.mean() - slope * depths.mean(), slope)

    @property
    def equation(self) -> str:
        """The line as text, with z for the depth."""
        return f"{self.symbol} = {round(self.intercept, 3) + 0.0:g} + {self.slope:.4g} z"

    def at(self, depths: np.ndarray) -> np.ndarray:
        """Give the stress at these depths."""
        return np.maximum(self.intercept + self.slope * depths, LEAST_STRESS)

    def is_far_from(self, depths: np.ndarray) -> np.ndarray:
        """Tell which of these depths lie far beyond the measurements."""
        deepest, shallowest = self.depths.max(), self.depths.min()
        return (depths > FAR_DEEPER * deepest) | (depths < FAR_SHALLOWER * shallowest)


def mean_azimuth(azimuths: np.ndarray) -> float | None:
    """Average the directions of a stress, from 0 to 180 degrees. None if they scatter too widely.

    A stress has an axis and no sense, so 170° and 10° average to 0°, and 30° is 210°.

    >>> mean_azimuth(np.array([175, 15])), mean_azimuth(np.array([0, 80]))
    (5.0, None)
    """
    resultant = np.exp(2j * np.radians(azimuths)).mean()
    if abs(resultant) < np.exp(-2 * np.radians(WIDEST_SCATTER) ** 2):
        return None
    return round(float(np.degrees(np.angle(resultant)) / 2), 1) % 180
