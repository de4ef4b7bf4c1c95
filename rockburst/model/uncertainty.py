"""Answers for rows that lack σt or Wet, averaged over the values that such a rock could have."""

from collections.abc import Callable
from dataclasses import replace
from itertools import product
from statistics import NormalDist

import numpy as np

from rockburst.model.answer import Answer
from rockburst.schema import GRADES, INPUTS

SIGMA_C, SIGMA_T = INPUTS.index("sigma_c"), INPUTS.index("sigma_t")
# Equally likely nodes suit trees, whose steps a Gaussian quadrature would weigh unevenly.
_QUANTILES = np.array([NormalDist().inv_cdf(share) for share in (0.1, 0.3, 0.5, 0.7, 0.9)])
NODES = _QUANTILES / _QUANTILES.std()


def averaged(
    fuse: Callable[[np.ndarray], np.ndarray], inputs: np.ndarray, cases: np.ndarray
) -> np.ndarray:
    """`fuse(inputs)`, in which a row with NaN gets the mean over its `completions`."""
    gaps = np.isnan(inputs)
    if not gaps.any():
        return fuse(inputs)
    kinds = gaps @ 2 ** np.arange(len(INPUTS))
    parts = []
    for kind in np.unique(kinds):
        rows = inputs[kinds == kind]
        filled = completions(rows, cases) if kind else rows[None]
        fused = fuse(filled.reshape(-1, len(INPUTS)))
        parts.append(fused.reshape(len(fused), len(filled), len(rows), -1).mean(axis=1))
    return np.concatenate(parts, axis=1)[:, np.argsort(np.argsort(kinds, kind="stable"))]


def completions(rows: np.ndarray, cases: np.ndarray) -> np.ndarray:
    """Equally likely versions of rows that lack the same inputs: (versions, rows, inputs).

    The logarithms of the training cases' inputs are taken as jointly normal.
    """
    gap, logs = np.isnan(rows[0]), np.log(cases)
    mean = logs.mean(axis=0)
    # The ridge keeps this solvable when an input never varies, or is a multiple of another.
    covariance = np.cov(logs.T) + 1e-9 * np.eye(len(INPUTS))
    slopes = np.linalg.solve(covariance[~gap][:, ~gap], covariance[~gap][:, gap])
    spread = np.linalg.cholesky(covariance[gap][:, gap] - covariance[gap][:, ~gap] @ slopes)
    centres = mean[gap] + (np.log(rows[:, ~gap]) - mean[~gap]) @ slopes
    offsets = np.array(list(product(NODES, repeat=gap.sum()))) @ spread.T
    filled = np.tile(rows, (len(offsets), 1, 1))
    filled[..., gap] = np.exp(centres + offsets[:, None])
    if gap[SIGMA_T]:
        filled[..., SIGMA_T] = np.minimum(filled[..., SIGMA_T], filled[..., SIGMA_C] / 2)
    return filled


def widened(answer: Answer, incomplete: np.ndarray) -> Answer:
    """An incomplete row's range is never one grade: it gains the likelier neighbour."""
    single = incomplete & (answer.grade_low == answer.grade_high)
    if not single.any():
        return answer
    padded = np.full((len(single), len(GRADES) + 2), -1.0)
    padded[:, 1:-1] = answer.probabilities
    rows = np.arange(len(single))
    up = padded[rows, answer.grade_low + 2] >= padded[rows, answer.grade_low]
    return replace(
        answer,
        grade_low=answer.grade_low - (single & ~up),
        grade_high=answer.grade_high + (single & up),
    )
