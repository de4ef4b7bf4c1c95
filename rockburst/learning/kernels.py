"""Two of scikit-learn's kernel methods, wrapped so that plain values configure them."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.gaussian_process import GaussianProcessClassifier
from sklearn.gaussian_process.kernels import RBF
from sklearn.svm import SVC
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.validation import check_is_fitted, validate_data

from rockburst.cases.rows import group_folds
from rockburst.learning.weights import checked_weights

CALIBRATION_FOLDS = 3


class _Wrapper(ClassifierMixin, BaseEstimator):
    """A classifier that answers with the `model_` that its `fit` made."""

    model_: Any
    classes_: np.ndarray

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        """Return the probability of each of `classes_`, in an array of shape (rows, classes)."""
        check_is_fitted(self)
        return self.model_.predict_proba(validate_data(self, X, reset=False))

    def predict(self, X: np.ndarray) -> np.ndarray:
        """Return the most likely class of each row."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]


class CalibratedSVC(_Wrapper):
    """scikit-learn's `SVC`, with probabilities that are calibrated on folds of whole sites.

    It takes the parameters of `SVC`. That calibration replaces `SVC`'s own, so `probability` is
    always true and `random_state` seeds its folds.
    """

    def __init__(
        self,
        C: float = 1.0,
        gamma: float | str = "scale",
        *,
        kernel: Any = "rbf",
        degree: int = 3,
        coef0: float = 0.0,
        shrinking: bool = True,
        probability: bool = True,
        tol: float = 1e-3,
        cache_size: float = 200,
        class_weight: dict | str | None = None,
        verbose: bool = False,
        max_iter: int = -1,
        decision_function_shape: str = "ovr",
        break_ties: bool = False,
        random_state: int | None = None,
    ) -> None:
        self.C = C
        self.gamma = gamma
        self.kernel = kernel
        self.degree = degree
        self.coef0 = coef0
        self.shrinking = shrinking
        self.probability = probability
        self.tol = tol
        self.cache_size = cache_size
        self.class_weight = class_weight
        self.verbose = verbose
        self.max_iter = max_iter
        self.decision_function_shape = decision_function_shape
        self.break_ties = break_ties
        self.random_state = random_state

    def fit(
        self,
        X: np.ndarray,
        y: np.ndarray,
        sample_weight: np.ndarray | None = None,
        sites: np.ndarray | None = None,
    ) -> Self:
        """Fit the machine and its calibration. By default each case is a site of its own."""
        X, y = validate_data(self, X, y)
        # Weights on the machine alone would be undone by its calibration.
        weights = checked_weights(sample_weight, len(y))
        weights = weights * compute_sample_weight(self.class_weight, y)
        if sites is None:
            sites = np.arange(len(y))
        fold = group_folds(sites, CALIBRATION_FOLDS, seed=self.random_state or 0)
        # Every split must train on every grade, even one that a single site has.
        splits = [
            (np.flatnonzero(~held | ~np.isin(y, y[~held])), np.flatnonzero(held))
            for held in fold == np.unique(fold)[:, None]
        ]
        self.model_ = CalibratedClassifierCV(self.machine(), cv=splits, ensemble=False)
        self.classes_ = self.model_.fit(X, y, weights).classes_
        self.n_iter_ = self.model_.calibrated_classifiers_[0].estimator.n_iter_
        return self

    def machine(self) -> SVC:
        """Return the `SVC` that these parameters describe, without weights or calibration."""
        params = self.get_params(deep=False)
        for name in ("probability", "decision_function_shape", "class_weight"):
            del params[name]
        return SVC(**params)


class RbfGaussianProcess(_Wrapper):
    """scikit-learn's Gaussian process classifier, with an RBF kernel that is not optimised."""

    def __init__(self, length_scale: float = 1.0, amplitude: float = 1.0) -> None:
        self.length_scale = length_scale
        self.amplitude = amplitude

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        """Fit the process to features of shape (cases, features), and their classes."""
        X, y = validate_data(self, X, y)
        kernel = self.amplitude * RBF(self.length_scale)
        self.model_ = GaussianProcessClassifier(kernel, optimizer=None).fit(X, y)
        self.classes_ = self.model_.classes_
        return self
