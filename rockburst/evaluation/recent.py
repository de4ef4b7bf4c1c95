"""The baseline of a forward test: the recent frequency of each grade."""

import numpy as np
import pandas as pd

from rockburst.learning.scores import rps

HALF_LIVES = (3, 10, 30, 100, 300, 1000)
"""In rows. A row this far back counts half as much as the latest."""


def recent_frequencies(grades: np.ndarray, known: np.ndarray, levels: int) -> np.ndarray:
    """Forecast each row as a person with no model would, from how often each grade came lately.

    "Lately" is whichever half-life has forecast the rows so far best, or all earlier rows alike.

    Args:
        grades: Those of one drive or one calendar, from the earliest.
        known: For each row, how many of the first rows are graded by the time it is forecast.
        levels: How many grades the task has.

    Returns:
        Probabilities with the shape (rows, levels).

    >>> grades = np.repeat([0, 1], 50)
    >>> recent_frequencies(grades, np.arange(100), 2)[[49, 99], 1].round(1).tolist()
    [0.0, 0.9]
    """
    outcomes = pd.DataFrame(np.eye(levels)[grades])
    overall = _shares(outcomes.cumsum(), known, prior=np.full(levels, 1 / levels))
    recent = [_shares(outcomes.ewm(halflife=rows).sum(), known, overall) for rows in HALF_LIVES]
    forecasts = np.stack([overall, *recent])
    losses = np.pad(np.cumsum(rps(grades, forecasts), axis=1), [(0, 0), (1, 0)])
    return forecasts[losses[:, known].argmin(axis=0), np.arange(len(grades))]


def _shares(counts: pd.DataFrame, known: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """Turn the running counts of the known rows into shares. The prior weighs as much as a row."""
    weights = np.pad(counts.to_numpy(), [(1, 0), (0, 0)])[known] + prior
    return weights / weights.sum(axis=1, keepdims=True)
