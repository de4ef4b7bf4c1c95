"""Uncertainty from drawing whole sites with replacement, since a site's cases are alike.

The draws depend only on the number of sites. So scores on the same sites get the same draws, and
their differences are paired.
"""

import numpy as np
import pandas as pd

from rockburst.learning.scores import kappa, rps

DRAWS = 2000
INTERVAL = (0.025, 0.975)
DRAWS_AT_ONCE = 100


def resample(sums: np.ndarray) -> np.ndarray:
    """Add up quantities over each bootstrap draw of the sites.

    Args:
        sums: Each quantity's total at each site, with the shape (quantities, sites).

    Returns:
        Totals with the shape (2, quantities, draws): first over the sites drawn, and then over
        the sites that the draw left out.
    """
    sites, rng = sums.shape[1], np.random.default_rng(0)
    totals = np.empty((2, len(sums), DRAWS))
    for start in range(0, DRAWS, DRAWS_AT_ONCE):
        counts = rng.multinomial(sites, np.full(sites, 1 / sites), DRAWS_AT_ONCE).T
        totals[0, :, start : start + DRAWS_AT_ONCE] = sums @ counts
        totals[1, :, start : start + DRAWS_AT_ONCE] = sums @ (counts == 0)
    return totals


def drawn_means(values: pd.DataFrame, sites: np.ndarray) -> pd.DataFrame:
    """Average each column over each bootstrap draw of the sites, giving one row for each draw.

    `values` and `sites` have one row for each case.
    """
    sums = values.astype(float).groupby(sites).sum()
    sizes = values.groupby(sites).size()
    *totals, cases = resample(np.vstack([sums.to_numpy().T, sizes]))[0]
    return pd.DataFrame((totals / cases).T, columns=values.columns)


def drawn_scores(truth: np.ndarray, probabilities: np.ndarray, sites: np.ndarray) -> pd.DataFrame:
    """Score each bootstrap draw of the sites, as the columns `accuracy`, `qwk` and `rps`."""
    levels = probabilities.shape[1]
    cells = pd.DataFrame(np.eye(levels**2)[truth * levels + probabilities.argmax(axis=1)])
    means = drawn_means(cells.assign(rps=rps(truth, probabilities)), sites)
    shares = means[cells.columns].to_numpy().reshape(-1, levels, levels)
    accuracy, qwk = np.trace(shares, axis1=1, axis2=2), kappa(shares, quadratic=True)
    return pd.DataFrame({"accuracy": accuracy, "qwk": qwk, "rps": means["rps"]})
