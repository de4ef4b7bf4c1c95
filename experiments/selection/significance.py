"""Whether a difference between two scores on the same sites is more than noise."""

import numpy as np
import pandas as pd
from scipy import special

from rockburst.evaluation.bootstrap import INTERVAL


def effective_sites(sizes: np.ndarray) -> float:
    """Count the sites of equal size that would say as much as sites of these sizes (Kish)."""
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
    # These are the quantiles and the tail of Student's t. `scipy.stats` is slow to import.
    low, high = (table["difference"] + t * errors for t in special.stdtrit(sites - 1, INTERVAL))
    statistics = (table["difference"].abs() / errors).mask(table["difference"] == 0, 0)
    return table.assign(low=low, high=high, p=2 * special.stdtr(sites - 1, -statistics))
