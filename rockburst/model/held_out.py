"""Out-of-fold probabilities, which calibrate a model's plan and its learning from a site."""

from dataclasses import dataclass

import numpy as np

from rockburst.cases.rows import Rows
from rockburst.model.caution import Caution, calibrate


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Training rows, each with its probabilities from a model that was fitted without its fold."""

    rows: Rows
    probabilities: np.ndarray

    def calibrated(self, *, risk: float, level: float) -> Caution:
        """Calibrate a plan at this `risk`, and a range at this `level`, on these rows."""
        return calibrate(self.probabilities, self.rows.grades, risk=risk, level=level)
