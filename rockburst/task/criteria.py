"""The four empirical criteria. Their cuts are those tabulated by Dong et al. (2013)."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Criterion:
    feature: str
    cuts: tuple[float, float, float]

    def grade(self, values: np.ndarray) -> np.ndarray:
        """Grades 0 to 3. A value on a cut takes the higher grade."""
        # Rounded, because 5.1 / 17 must count as 0.3 although floating point gives less.
        values = np.round(values, 9)
        return np.digitize(values, self.cuts, right=self.cuts[0] > self.cuts[-1])


CRITERIA = {
    "russenes": Criterion("stress_ratio", (0.2, 0.3, 0.55)),
    "wang": Criterion("stress_ratio", (0.3, 0.5, 0.7)),
    "energy_index": Criterion("wet", (2, 3.5, 5)),
    "brittleness": Criterion("brittleness", (40, 26.7, 14.5)),
}
