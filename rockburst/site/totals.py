"""How much of a tunnel may turn out to have each grade.

If stretches were independent, their errors would cancel, and cutting a tunnel finer would make the
total look certain. So the tunnel is drawn many times from a Gaussian copula: each stretch keeps
its own probabilities, the stretches of a reach turn out better or worse together, and all share a
part of their error, as the cases of one site do.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import ndtr, ndtri

from rockburst.model.held_out import HeldOut

LEVEL = 0.9
DRAWS = 2_000
ASSUMED_CORRELATION = 0.5
"""For a model that cannot measure its own, as it has too few sites or kept no held-out answers."""
CORRELATION_LIMITS = (0.2, 0.9)
MIN_SITES = 5


def interval(
    probabilities: np.ndarray,
    weights: np.ndarray,
    reaches: Sequence[np.ndarray],
    correlation: float,
) -> np.ndarray:
    """The least and the most of each grade in the middle `LEVEL` of the draws, as (2, grades).

    Args:
        probabilities: (rows, grades).
        weights: Each row's length, or 1 to count rows.
        reaches: The positions of the rows that turn out better or worse together.
        correlation: The share of the error that all rows have in common.
    """
    random = np.random.default_rng(0)
    common = np.sqrt(correlation) * ndtri((np.arange(DRAWS) + 0.5) / DRAWS)
    at_most = np.zeros((DRAWS, probabilities.shape[1]))
    for rows in reaches:
        draws = ndtr(common + np.sqrt(1 - correlation) * random.standard_normal(DRAWS))
        cumulative = probabilities[rows].cumsum(axis=1)
        at_most[:, :-1] += weights[rows] @ (draws[:, None, None] <= cumulative[:, :-1])
        at_most[:, -1] += weights[rows].sum()
    totals, tail = np.diff(at_most, prepend=0), (1 - LEVEL) / 2
    return np.quantile(totals, [tail, 1 - tail], axis=0, method="nearest")


def site_correlation(held_out: HeldOut | None) -> float:
    """How alike a model's errors were within a site that it had not seen, on the copula's scale."""
    if held_out is None:
        return ASSUMED_CORRELATION
    _, site, sizes = np.unique(held_out.rows.groups, return_inverse=True, return_counts=True)
    shared = sizes > 1
    if shared.sum() < MIN_SITES:
        return ASSUMED_CORRELATION
    # An error is the mean of a standard normal over the slice that the true grade takes of it.
    shares = (held_out.probabilities + 1e-3) / (1 + 1e-3 * held_out.probabilities.shape[1])
    edges = ndtri(np.pad(shares.cumsum(axis=1), [(0, 0), (1, 0)]).clip(0, 1))
    means = -np.diff(np.exp(-(edges**2) / 2)) / np.sqrt(2 * np.pi) / shares
    errors = means[np.arange(len(site)), held_out.rows.grades]
    pairs = np.bincount(site, errors) ** 2 - np.bincount(site, errors**2)
    covariance = np.sum(pairs[shared] / (sizes[shared] - 1)) / sizes[shared].sum()
    # Grades show only a part of the normal's variance, which weakens a covariance by its square.
    shown = np.mean(np.sum(shares * means**2, axis=1))
    return float(np.clip(covariance / shown**2, *CORRELATION_LIMITS))
