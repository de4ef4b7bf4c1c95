"""Fitting scikit-learn's forests in about half of the time, with the same trees.

On a few hundred rows, a forest spends much of its time cloning a tree, checking its parameters and
making new random generators. Here the forest grows its first tree, with all its checks. The others
are grown without them, from the seeds that the forest would have given them.
"""

from typing import Any

import numpy as np
from sklearn import config_context

FORESTS = {("sklearn", "RandomForestClassifier"), ("sklearn", "ExtraTreesClassifier")}
"""They are told by name, so that a model with no forest need not import them."""
COVERED = {
    *("n_estimators", "bootstrap", "random_state", "criterion"),
    *("max_depth", "max_features", "max_leaf_nodes", "min_samples_leaf", "min_samples_split"),
}
"""A forest that is given any other parameter is left to scikit-learn."""


def is_plain_forest(estimator: Any, X: np.ndarray) -> bool:
    """Tell whether `fit_forest` can fit this estimator on these columns."""
    kind = type(estimator)
    if (kind.__module__.partition(".")[0], kind.__name__) not in FORESTS:
        return False
    defaults = kind().get_params()
    return bool(
        all(getattr(estimator, name) is defaults[name] for name in defaults.keys() - COVERED)
        and isinstance(estimator.random_state, int)
        and isinstance(estimator.n_estimators, int)
        and estimator.n_estimators > 1
        and np.isfinite(X).all()
    )


def fit_forest(forest: Any, X: np.ndarray, y: np.ndarray) -> None:
    """Do as `forest.fit(X, y)` does, for labels that run from 0 without a gap."""
    count, rows = forest.n_estimators, len(X)
    forest.set_params(n_estimators=1).fit(X, y).set_params(n_estimators=count)
    (first,) = forest.estimators_
    rng = np.random.RandomState(forest.random_state)
    seeds = rng.randint(np.iinfo(np.int32).max, size=count).tolist()
    parameters, X = first.get_params() | {"random_state": rng}, np.asarray(X, np.float32)
    with config_context(skip_parameter_validation=True, assume_finite=True):
        for seed in seeds[1:]:
            times_drawn = None
            if forest.bootstrap:
                rng.seed(seed)
                times_drawn = np.bincount(rng.randint(0, rows, rows), minlength=rows)
            rng.seed(seed)
            tree = type(first)(**parameters).fit(X, y, times_drawn, check_input=False)
            tree.random_state = seed
            forest.estimators_.append(tree)
