"""A support vector machine with probabilities."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.svm import SVC
from sklearn.utils.validation import check_is_fitted, validate_data

from rockburst.rows import deal

FOLDS = 3


class CalibratedSVC(ClassifierMixin, BaseEstimator):
    """An RBF machine whose probabilities are calibrated on folds that keep sites whole."""

    def __init__(self, C: float = 1.0, gamma: float | str = "scale") -> None:
        self.C = C
        self.gamma = gamma

    def fit(self, X: np.ndarray, y: np.ndarray, sites: np.ndarray | None = None) -> Self:
        X, y = validate_data(self, X, y)
        rows = np.arange(len(y))
        fold = deal(rows if sites is None else sites, FOLDS, seed=0)
        splits = []
        for held in fold == np.unique(fold)[:, None]:
            # Every split must see every grade, even one that a single site has.
            unseen = ~np.isin(y, y[~held])
            splits.append((rows[~held | unseen], rows[held]))
        machine = SVC(C=self.C, gamma=self.gamma)
        self.model_ = CalibratedClassifierCV(machine, cv=splits, ensemble=False).fit(X, y)
        self.classes_ = self.model_.classes_
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        check_is_fitted(self)
        return self.model_.predict_proba(validate_data(self, X, reset=False))

    def predict(self, X: np.ndarray) -> np.ndarray:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]
