"""Two of scikit-learn's kernel methods, wrapped so that plain numbers configure them."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.gaussian_process import GaussianProcessClassifier
from sklearn.gaussian_process.kernels import RBF
from sklearn.svm import SVC
from sklearn.utils.validation import check_is_fitted, validate_data

from rockburst.cases.rows import group_folds

CALIBRATION_FOLDS = 3


class _Wrapper(ClassifierMixin, BaseEstimator):
    def fit(self, X: np.ndarray, y: np.ndarray, sites: np.ndarray | None = None) -> Self:
        X, y = validate_data(self, X, y)
        self.model_ = self._build(y, np.arange(len(y)) if sites is None else sites).fit(X, y)
        self.classes_ = self.model_.classes_
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        check_is_fitted(self)
        return self.model_.predict_proba(validate_data(self, X, reset=False))

    def predict(self, X: np.ndarray) -> np.ndarray:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def _build(self, y: np.ndarray, sites: np.ndarray) -> Any:
        raise NotImplementedError


class CalibratedSVC(_Wrapper):
    """An RBF machine whose probabilities are calibrated on folds that keep sites whole."""

    def __init__(self, C: float = 1.0, gamma: float | str = "scale") -> None:
        self.C = C
        self.gamma = gamma

    def _build(self, y: np.ndarray, sites: np.ndarray) -> Any:
        fold = group_folds(sites, CALIBRATION_FOLDS, seed=0)
        # Every split must train on every grade, even one that a single site has.
        splits = [
            (np.flatnonzero(~held | ~np.isin(y, y[~held])), np.flatnonzero(held))
            for held in fold == np.unique(fold)[:, None]
        ]
        return CalibratedClassifierCV(SVC(C=self.C, gamma=self.gamma), cv=splits, ensemble=False)


class RbfGaussianProcess(_Wrapper):
    """With its defaults, this is scikit-learn's classifier with its defaults."""

    def __init__(self, length_scale: float = 1.0, amplitude: float = 1.0) -> None:
        self.length_scale = length_scale
        self.amplitude = amplitude

    def _build(self, y: np.ndarray, sites: np.ndarray) -> Any:
        return GaussianProcessClassifier(self.amplitude * RBF(self.length_scale), optimizer=None)
