"""The weights of training cases, and how an estimator is given them."""

import inspect
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_array

from rockburst.cases.rows import Rows


def case_weights(rows: Rows, *, by_site: bool, balanced: bool) -> np.ndarray:
    """Return a weight for each row. Their sum is that of the rows' own weights, 1 each by default.

    Args:
        rows: The training rows.
        by_site: Let a site count as the square root of its size.
        balanced: Give every grade the same total weight.
    """
    own = checked_weights(rows.weights, len(rows))
    weights = own.copy()
    if by_site:
        weights *= np.bincount(rows.groups)[rows.groups] ** -0.5
    if balanced:
        totals = np.bincount(rows.grades, weights)[rows.grades]
        np.divide(weights, totals, out=weights, where=totals > 0)
    return weights * (own.sum() / weights.sum())


def weights_keyword(estimator: Any) -> str | None:
    """Return the argument of the estimator's `fit` that takes weights, or None if it has none.

    A pipeline gives them to its last step. It cannot if an earlier step adds or removes rows.
    """
    if isinstance(estimator, Pipeline):
        name, last = estimator.steps[-1]
        keyword = weights_keyword(last)
        if not keyword or any(hasattr(step, "fit_resample") for _, step in estimator.steps):
            return None
        return f"{name}__{keyword}"
    parameters = inspect.signature(estimator.fit).parameters.values()
    if any(each.name == "sample_weight" or each.kind == each.VAR_KEYWORD for each in parameters):
        return "sample_weight"
    return None


def checked_weights(sample_weight: np.ndarray | None, rows: int) -> np.ndarray:
    """Return an estimator's `sample_weight` as an array of shape (rows,), or raise `ValueError`."""
    if sample_weight is None:
        return np.ones(rows)
    weights = check_array(sample_weight, ensure_2d=False, dtype=float, ensure_non_negative=True)
    if weights.shape != (rows,):
        raise ValueError(f"sample_weight has the shape {weights.shape}, and not ({rows},).")
    if not weights.any():
        raise ValueError("Every sample weight is zero.")
    return weights
