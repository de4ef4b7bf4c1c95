"""The interval and p-value of a difference between scores that were drawn on the same sites."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from experiments.selection.ranking import Board
from rockburst.evaluation.bootstrap import INTERVAL

SCORES = {"rps": "RPS", "accuracy": "accuracy"}
"""The scores that every run keeps for each site, and what a reader calls them."""


@dataclass(frozen=True)
class Difference:
    difference: float
    low: float
    high: float
    p: float


def effective_sites(board: Board) -> float:
    """How many sites of equal size would say as much as the board's uneven ones (Kish)."""
    sizes = board.tests.sum()
    return float(sizes.sum() ** 2 / (sizes**2).sum())


def difference(value: float, draws: np.ndarray, sites: float) -> Difference:
    """A difference with its 95% interval and its two-sided p-value.

    `draws` holds the same difference in each draw of the sites, and `sites` is their effective
    number. The draws give the standard error, which is read against Student's t: their own
    quantiles would be too narrow when a few large sites hold most of the cases.
    """
    if sites <= 1:
        return Difference(value, np.nan, np.nan, np.nan)
    value, error = np.round([value, draws.std() * np.sqrt(sites / (sites - 1))], 12).tolist()
    if error == 0:
        return Difference(value, value, value, float(value == 0))
    low, high = value + error * stats.t.ppf(INTERVAL, sites - 1)
    return Difference(value, low, high, 2 * stats.t.sf(abs(value) / error, sites - 1))


def holm(p: pd.Series) -> pd.Series:
    """The p-values corrected for their number, by Holm's method."""
    rising = p.sort_values()
    return (rising * np.arange(len(p), 0, -1)).cummax().clip(upper=1).reindex(p.index)
