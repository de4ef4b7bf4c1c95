"""What a recipe said about rows that it had not seen. Its caution and learning are set by this."""

from dataclasses import dataclass

import numpy as np

from rockburst.cases.rows import Rows
from rockburst.model.caution import Caution, calibrate


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Training rows, and what the recipe said about each when it was fitted without its fold."""

    rows: Rows
    probabilities: np.ndarray

    def calibrated(self, *, risk: float, level: float) -> Caution:
        """The caution that these answers call for."""
        return calibrate(self.probabilities, self.rows.grades, risk=risk, level=level)
