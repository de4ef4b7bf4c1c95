"""The ranked probability score, for scikit-learn's searches and cross-validation."""

from typing import Any

import numpy as np
import pandas as pd

from rockburst.estimator.arguments import UNKNOWN_ORDER, category_order
from rockburst.learning.scores import rps
from rockburst.task.loading import shipped_task


def rps_scorer(estimator: Any, X: Any, y: Any, sample_weight: Any = None) -> float:
    """Give minus the mean ranked probability score, since scikit-learn prefers a higher score.

    Pass it as `scoring=rps_scorer`. It takes any fitted classifier that has `predict_proba`.

    Args:
        estimator: The classifier. A grade that it never saw gets no probability.
        X: The inputs of the test cases.
        y: Their grades: whole numbers that rise with the grade, the design task's names for them,
            or an ordered Categorical.
        sample_weight: How much each case counts in the mean.

    Examples:
        >>> from sklearn.dummy import DummyClassifier
        >>> always_none = DummyClassifier().fit([[0]], [0])
        >>> rps_scorer(always_none, [[0], [0]], [0, 3])
        -0.5
    """
    labels = np.asarray(y).ravel()
    order = _grades_in_order(np.union1d(estimator.classes_, labels), y)
    probabilities = np.zeros((len(labels), len(order)))
    probabilities[:, order.get_indexer(estimator.classes_)] = estimator.predict_proba(X)
    return -float(np.average(rps(order.get_indexer(labels), probabilities), weights=sample_weight))


def _grades_in_order(seen: np.ndarray, y: Any) -> pd.Index:
    """List the grades from the mildest to the worst, with any between those that were seen."""
    categories, names = category_order(y), shipped_task().grade_names
    if categories is not None:
        return categories
    if seen.dtype.kind in "iuf" and (seen % 1 == 0).all():
        return pd.Index(np.arange(seen.min(), max(seen.max(), seen.min() + 1) + 1))
    if set(seen) <= set(names):
        return pd.Index(names)
    if len(seen) == 2:  # The score is the same in either order.
        return pd.Index(seen)
    raise ValueError(UNKNOWN_ORDER)
