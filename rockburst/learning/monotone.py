"""Tree ensembles, one for each threshold between grades, that keep to the task's directions."""

from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.tree import ExtraTreeRegressor

from rockburst.learning.imputer import logarithms
from rockburst.learning.ordinal import Ordinal
from rockburst.learning.trees import Trees
from rockburst.task.definition import Task


class MonotoneTrees(Ordinal):
    """The base of ensembles that learn each threshold as a binary target, under constraints."""

    def _fit(self, X: np.ndarray, y: np.ndarray, weights: np.ndarray, sites: np.ndarray) -> None:
        """Train a model of exceeding each grade but the worst, within the task's directions."""
        columns = self._columns(X)
        directions = np.ones(columns.shape[1], int)
        directions[: X.shape[1]] = self._trait("direction")
        self.models_ = [
            self._train(columns, 1.0 * (y > grade), weights, directions.tolist(), grade)
            for grade in range(len(self.classes_) - 1)
        ]

    def _exceeds(self, X: np.ndarray) -> np.ndarray:
        """Give each row's chance of exceeding each grade but the worst, one in each column."""
        columns = self._columns(X)
        return np.column_stack([self._predict(model, columns) for model in self.models_]).clip(0, 1)

    def _predict(self, model: Any, columns: np.ndarray) -> np.ndarray:
        """Return one threshold's chance of being exceeded in each row."""
        return model.predict(columns)

    def _columns(self, X: np.ndarray) -> np.ndarray:
        """Add each stress times each energy, so that one split can follow their trade-off."""
        logs = logarithms(X, self._trait("log"))
        stresses, energies = (
            logs[:, (self._trait("role") == role) & ~self._trait("falling")]
            for role in ("stress", "energy")
        )
        return np.hstack([logs, *(stresses + energy[:, None] for energy in energies.T)])

    def _train(
        self, X: np.ndarray, above: np.ndarray, weights: np.ndarray, signs: list[int], grade: int
    ) -> Any:
        """Fit the model of one threshold.

        Args:
            X: The columns, of shape (rows, columns).
            above: 1 for each row whose grade exceeds the threshold, and otherwise 0.
            weights: Each row's weight.
            signs: For each column, 1 if it may only raise the answer, -1 if only lower it, or 0.
            grade: The grade just below the threshold.
        """
        raise NotImplementedError


class MonotoneForest(MonotoneTrees):
    """Extremely randomised trees. A leaf holds three rows or `leaf_share` of all, if more."""

    def __init__(
        self,
        n_estimators: int = 40,
        leaf_share: float = 0.01,
        random_state: int = 0,
        task: Task | None = None,
        features: tuple[str, ...] | None = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.leaf_share = leaf_share
        self.random_state = random_state
        self.task = task
        self.features = features

    def _train(
        self, X: np.ndarray, above: np.ndarray, weights: np.ndarray, signs: list[int], grade: int
    ) -> Any:
        """Grow the trees of an `ExtraTreesRegressor`, which would clone and check each of them."""
        rng = np.random.RandomState([self.random_state, grade])
        inputs, trees = np.asarray(X, np.float32), []
        with config_context(skip_parameter_validation=True, assume_finite=True):
            for _ in range(self.n_estimators):
                tree = ExtraTreeRegressor(
                    min_samples_leaf=max(3, int(self.leaf_share * len(X))),
                    # A split against its feature's direction is refused. If only some features
                    # were tried, many nodes would be left with no split at all.
                    max_features=1.0,
                    monotonic_cst=signs,
                    random_state=rng,
                )
                trees.append(tree.fit(inputs, above, weights, check_input=False))
        return Trees.from_estimators(trees)

    def _predict(self, model: Any, columns: np.ndarray) -> np.ndarray:
        """Average one threshold's trees, to give each row's chance of exceeding it."""
        return model.mean(columns)[:, 0]


class MonotoneBoosting(MonotoneTrees):
    """LightGBM, with random split points so that its steps are many and small."""

    def __init__(
        self,
        n_estimators: int = 50,
        learning_rate: float = 0.1,
        num_leaves: int = 4,
        random_state: int = 0,
        task: Task | None = None,
        features: tuple[str, ...] | None = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate
        self.num_leaves = num_leaves
        self.random_state = random_state
        self.task = task
        self.features = features

    def _train(
        self, X: np.ndarray, above: np.ndarray, weights: np.ndarray, signs: list[int], grade: int
    ) -> Any:
        """Train a LightGBM model of exceeding one grade, monotone in the signed columns."""
        import lightgbm

        params = {
            "objective": "binary",
            "learning_rate": self.learning_rate,
            "num_leaves": self.num_leaves,
            "min_data_in_leaf": 8,
            "extra_trees": True,
            "monotone_constraints": signs,
            "seed": self.random_state + grade,
            "num_threads": 1,
            "verbosity": -1,
        }
        return lightgbm.train(params, lightgbm.Dataset(X, above, weight=weights), self.n_estimators)
