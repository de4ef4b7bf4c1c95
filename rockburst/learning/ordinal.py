"""What the ordinal learners share: grades have an order, and some features can only raise them."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from rockburst.task.definition import Task

FLOOR = 1e-3
"""Recorded grades hold mistakes, so no grade is ever impossible."""


class Ordinal(ClassifierMixin, BaseEstimator):
    """A classifier that models the chance of exceeding each grade but the last."""

    task: Task | None
    features: tuple[str, ...] | None
    """The columns' names in the task. Without them none is transformed or has a direction."""

    def fit(
        self,
        X: np.ndarray,
        y: np.ndarray,
        sample_weight: np.ndarray | None = None,
        sites: np.ndarray | None = None,
    ) -> Self:
        X, y = validate_data(self, X, y, dtype=float)
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("There is no order to learn from one class.")
        weights = _checked_weights(sample_weight, len(y))
        self._fit(X, labels, weights, np.arange(len(y)) if sites is None else sites)
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        check_is_fitted(self)
        # Sorting uncrosses thresholds that were fitted apart, and keeps each of them monotone.
        exceeds = np.sort(self._exceeds(validate_data(self, X, dtype=float, reset=False)), axis=1)
        probabilities = np.diff(exceeds, prepend=0, append=1)[:, ::-1]
        return (probabilities + FLOOR) / (1 + FLOOR * len(self.classes_))

    def predict(self, X: np.ndarray) -> np.ndarray:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # On classes that have no order.
        return tags

    def _marked(self, trait: str, value: object = True) -> np.ndarray:
        """Which columns the task gives this trait, such as `rising`, or a `role` of `stress`."""
        if not (self.task and self.features):
            return np.zeros(self.n_features_in_, bool)
        quantities = map(self.task.quantities.get, self.features)
        return np.array([getattr(quantity, trait, None) == value for quantity in quantities])

    def _fit(self, X: np.ndarray, y: np.ndarray, weights: np.ndarray, sites: np.ndarray) -> None:
        raise NotImplementedError

    def _exceeds(self, X: np.ndarray) -> np.ndarray:
        raise NotImplementedError


def _checked_weights(sample_weight: np.ndarray | None, rows: int) -> np.ndarray:
    if sample_weight is None:
        return np.ones(rows)
    weights = check_array(sample_weight, ensure_2d=False, dtype=float, ensure_non_negative=True)
    if weights.shape != (rows,):
        raise ValueError(f"sample_weight has the shape {weights.shape}, and not ({rows},).")
    if not weights.any():
        raise ValueError("Every sample weight is zero.")
    return weights
