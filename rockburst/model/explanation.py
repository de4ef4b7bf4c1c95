"""What stands behind an answer: the cases like it, and how far it is from another plan."""

import numpy as np
import pandas as pd

from rockburst.model.fitted import Model
from rockburst.schema import INPUTS

STEPS = 24


def similar_cases(model: Model, row: np.ndarray, count: int = 3) -> pd.DataFrame:
    """The nearest training cases, by the logarithms of the inputs that the row has."""
    logs = np.log(model.cases[list(INPUTS)].to_numpy(float))
    gaps = (logs - np.log(row)) / np.maximum(logs.std(axis=0), 1e-9)
    return model.cases.iloc[np.argsort(np.nansum(gaps**2, axis=1), kind="stable")[:count]]


def turning_points(model: Model, rows: np.ndarray, up: bool) -> tuple[np.ndarray, np.ndarray]:
    """The nearest σθ, above or below each row's own, with another `plan_for`; and that plan.

    It is NaN if the plan holds as far as the training cases' σθ reaches.
    """
    own, stresses, each = rows[:, 0], model.cases["sigma_theta"], np.arange(len(rows))
    near = own
    far = np.maximum(own, stresses.max()) if up else np.minimum(own, stresses.min())
    # Grids, not bisection, because a plan can change and change back.
    for _ in range(3):
        grid = np.geomspace(near, far, STEPS, axis=1)
        trials = np.repeat(rows, STEPS, axis=0)
        trials[:, 0] = grid.ravel()
        answers = model.describe(trials, pd.RangeIndex(len(trials)))
        plans = answers["plan_for"].to_numpy().reshape(grid.shape)
        first = (plans != plans[:, :1]).argmax(axis=1)
        near, far = grid[each, np.maximum(first - 1, 0)], grid[each, first]
    return np.where(first > 0, far, np.nan), plans[each, first]
