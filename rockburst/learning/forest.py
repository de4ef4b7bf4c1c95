"""scikit-learn's forests, tree for tree, in a fraction of the time.

On a few hundred cases a forest spends most of its time cloning an estimator and checking the
same inputs for every tree. Here scikit-learn grows the first tree, with all its checks, and its
tree builder grows the others directly.
"""

from copy import copy
from typing import Any

import numpy as np
from sklearn.base import is_classifier
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.tree._classes import CRITERIA_CLF, CRITERIA_REG, DENSE_SPLITTERS
from sklearn.tree._tree import DepthFirstTreeBuilder, Tree
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

COUNTS = ("n_estimators", "min_samples_leaf", "min_samples_split")
COVERED = {*COUNTS, "bootstrap", "criterion", "max_depth", "max_features", "random_state"}
MAX_INT = np.iinfo(np.int32).max


class _Quick:
    def fit(self: Any, X: Any, y: Any, sample_weight: Any = None) -> Any:
        if sample_weight is not None or not (self._is_covered() and _is_plain(X, y)):
            return super().fit(X, y, sample_weight)  # type: ignore[misc]
        count, self.n_estimators = self.n_estimators, min(self.n_estimators, 1)
        try:
            super().fit(X, y)  # type: ignore[misc]
        finally:
            self.n_estimators = count
        labels = np.searchsorted(self.classes_, y)
        seeds = check_random_state(self.random_state).randint(MAX_INT, size=count)
        self.estimators_ += more_trees(self.estimators_[0], X, labels, seeds[1:], self.bootstrap)
        return self

    def predict_proba(self: Any, X: Any) -> Any:
        check_is_fitted(self)
        if self.n_outputs_ > 1:
            return super().predict_proba(X)  # type: ignore[misc]
        inputs = self._validate_X_predict(X)
        return sum(tree.tree_.predict(inputs) for tree in self.estimators_) / len(self.estimators_)

    def _is_covered(self: Any) -> bool:
        params, defaults = self.get_params(), type(self)().get_params()
        whole = all(type(params[name]) is int for name in COUNTS)
        return whole and all(params[name] is defaults[name] or name in COVERED for name in params)


class RandomForest(_Quick, RandomForestClassifier):
    pass


class ExtraTrees(_Quick, ExtraTreesClassifier):
    pass


def _is_plain(X: Any, y: Any) -> bool:
    dense = isinstance(X, np.ndarray) and X.dtype.kind == "f" and np.isfinite(X).all()
    return bool(dense and isinstance(y, np.ndarray) and y.ndim == 1)


def more_trees(
    first: Any,
    inputs: np.ndarray,
    targets: np.ndarray,
    seeds: np.ndarray,
    bootstrap: bool = False,
    weights: np.ndarray | None = None,
) -> list[Any]:
    """More trees like a fitted one, one for each seed, as scikit-learn's forests grow them."""
    rng, leaf, size = np.random.RandomState(), first.min_samples_leaf, len(inputs)
    inputs, targets = np.asarray(inputs, np.float32), targets.astype(float).reshape(-1, 1)
    classes = np.array([getattr(first, "n_classes_", 1)], np.intp)
    if is_classifier(first):
        criterion, rising = CRITERIA_CLF[first.criterion](1, classes), None
    else:
        criterion, rising = CRITERIA_REG[first.criterion](1, size), np.int8(first.monotonic_cst)
    splitter = DENSE_SPLITTERS[first.splitter](criterion, first.max_features_, leaf, 0, rng, rising)
    split, depth = max(first.min_samples_split, 2 * leaf), first.max_depth or MAX_INT
    builder = DepthFirstTreeBuilder(splitter, split, leaf, 0, depth, 0)
    trees = []
    for seed in seeds.tolist():
        if bootstrap:
            rng.seed(seed)
            weights = np.bincount(rng.randint(0, size, size), minlength=size).astype(float)
        rng.seed(seed)
        tree = copy(first)
        tree.random_state, tree.tree_ = seed, Tree(inputs.shape[1], classes, 1)
        builder.build(tree.tree_, inputs, targets, weights)
        trees.append(tree)
    return trees
