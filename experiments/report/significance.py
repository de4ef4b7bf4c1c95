"""Whether models that were tested on the same sites differ by more than noise."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from experiments.selection.ranking import Board
from rockburst.evaluation.bootstrap import INTERVAL

SCORES = {"rps": "RPS", "accuracy": "accuracy"}
"""The scores that every run keeps for each site, and what a reader calls them."""
LEVEL = 0.05
"""A p-value below this is called significant."""


def effective_sites(board: Board) -> float:
    """Count the sites of equal size that would say as much as the board's uneven ones (Kish)."""
    sizes = board.tests.sum(axis=0)
    return float(sizes.sum() ** 2 / (sizes**2).sum())


def t_test(differences: np.ndarray, draws: np.ndarray, sites: float) -> pd.DataFrame:
    """Give differences between scores their 95% t intervals and two-sided p-values.

    The bootstrap gives the standard error, which is read against Student's t. The draws' own
    percentiles would be too narrow when a few large sites hold most of the cases.

    Args:
        differences: The differences on all the cases, with the shape (comparisons,).
        draws: The same in each bootstrap draw of the sites, with the shape (comparisons, draws).
        sites: The effective number of sites.

    Returns:
        A row for each comparison, with the columns `difference`, `low`, `high` and `p`.
    """
    table = pd.DataFrame({"difference": np.round(differences, 12)})
    if sites <= 1:
        return table.assign(low=np.nan, high=np.nan, p=np.nan)
    errors = np.round(draws.std(axis=1) * np.sqrt(sites / (sites - 1)), 12)
    low, high = (table["difference"] + t * errors for t in stats.t.ppf(INTERVAL, sites - 1))
    statistics = (table["difference"].abs() / errors).mask(table["difference"] == 0, 0)
    return table.assign(low=low, high=high, p=2 * stats.t.sf(statistics, sites - 1))


def holm(p: pd.Series) -> pd.Series:
    """Correct p-values for their number, by Holm's method."""
    rising = p.sort_values()
    return (rising * np.arange(len(p), 0, -1)).cummax().clip(upper=1).reindex(p.index)


@dataclass(frozen=True, eq=False)
class FriedmanTest:
    """The Friedman test of several models over sites, with Nemenyi's test of each pair."""

    sites: int
    statistic: float
    p: float
    mean_ranks: pd.Series
    """By model, its mean rank over the sites, where 1 is the best."""
    pairwise_p: pd.DataFrame
    """Nemenyi's p-value for each pair of models."""
    critical_difference: float
    """Two models differ significantly if their mean ranks are further apart than this."""


def friedman_test(losses: pd.DataFrame) -> FriedmanTest:
    """Test whether three or more models rank alike over the sites.

    Args:
        losses: A row for each site and a column for each model. Lower is better.
    """
    from scikit_posthocs import posthoc_nemenyi_friedman

    losses = losses.round(12)  # so that models with the same answers tie
    sites, models = losses.shape
    statistic, p = 0.0, 1.0
    if (losses.nunique(axis=1) > 1).any():
        statistic, p = stats.friedmanchisquare(*losses.to_numpy().T)
    studentized_range = stats.studentized_range.ppf(1 - LEVEL, models, np.inf)
    return FriedmanTest(
        sites,
        float(statistic),
        float(p),
        mean_ranks=losses.rank(axis=1).mean(),
        pairwise_p=posthoc_nemenyi_friedman(losses),
        critical_difference=float(studentized_range * np.sqrt(models * (models + 1) / 12 / sites)),
    )
