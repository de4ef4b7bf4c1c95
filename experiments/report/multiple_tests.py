"""Tests of several models at once: Holm's correction, and the Friedman test."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

SCORES = {"rps": "RPS", "accuracy": "accuracy"}
"""The scores that every run keeps for each site, and what a reader calls them."""
BETTER = {"rps": "lower is better", "accuracy": "higher is better"}
LEVEL = 0.05
"""A p-value below this is called significant."""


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
