"""What the ordinal learners share: ordered grades, the task's directions and its onset."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from rockburst.errors import Inapplicable
from rockburst.learning.onset import Onset
from rockburst.learning.weights import checked_weights
from rockburst.task.definition import Quantity, Task

FLOOR = 1e-3
"""Recorded grades hold mistakes, so no grade is ever impossible."""


class Ordinal(ClassifierMixin, BaseEstimator):
    """A classifier that models the chance of exceeding each grade but the last.

    It is a hurdle model where the task declares an `onset`: a subclass models walls that have
    failed, and its chances are multiplied by the chance of failure.

    A feature that is made of a rising or falling input, and has no direction of its own, is left
    out. Through σc/σt, for example, stronger rock could come out worse.
    """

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
        """Fit the model to cases.

        Args:
            X: The features, of shape (cases, features).
            y: The grade of each case.
            sample_weight: The weight of each case. By default all have the same.
            sites: The site of each case. By default each case is a site of its own.
        """
        X, y = validate_data(self, X, y, dtype=float)
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("There is no order to learn from one class.")
        if sites is None:
            sites = np.arange(len(y))
        self._choose_columns()
        burst = labels > 0
        self.onsets_ = {
            name: Onset.of(declared, loads[burst])
            for name, (declared, loads) in self._loads(X).items()
        }
        # A quiet wall that can hardly have failed says nothing about those that do fail.
        failed = np.where(burst, 1, self._failure_chance(X))
        weights = checked_weights(sample_weight, len(y)) * failed
        self._fit(X[:, self.used_], labels, weights, sites)
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        """Return the probability of each of `classes_`, in an array of shape (rows, classes)."""
        check_is_fitted(self)
        X = validate_data(self, X, dtype=float, reset=False)
        exceeds = self._exceeds(X[:, self.used_]) * self._failure_chance(X)[:, None]
        # Sorting uncrosses thresholds that were fitted apart, and keeps each of them monotone.
        probabilities = np.diff(np.sort(exceeds, axis=1), prepend=0, append=1)[:, ::-1]
        return (probabilities + FLOOR) / (1 + FLOOR * len(self.classes_))

    def predict(self, X: np.ndarray) -> np.ndarray:
        """Return the most likely grade of each row."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # On classes that have no order.
        return tags

    def _choose_columns(self) -> None:
        """Set `used_`, the positions of the columns to learn from, and their `quantities_`."""
        task = self.task
        if not (task and self.features):
            self.used_ = np.arange(self.n_features_in_)
            self.quantities_ = [Quantity(str(column)) for column in self.used_]
            return
        quantities = [task.quantities.get(name, Quantity(name)) for name in self.features]
        self.used_ = np.flatnonzero(
            [
                each.direction
                or not any(task[name].direction for name in task.sources([each.name]))
                for each in quantities
            ]
        )
        self.quantities_ = [quantities[column] for column in self.used_]
        self.left_out_ = np.delete(self.features, self.used_).tolist()
        if not self.quantities_:
            raise Inapplicable(
                f"an ordinal learner can use {', '.join(self.features)} only if the task declares "
                "it rising or falling"
            )

    def _loads(self, X: np.ndarray) -> dict[str, tuple[float, np.ndarray]]:
        """Return the declared onset and the values of each load that follows from the columns."""
        task = self.task
        if not (task and self.features):
            return {}
        columns, loads = dict(zip(self.features, X.T, strict=True)), {}
        for name, quantity in task.quantities.items():
            if quantity.onset is None:
                continue
            if name in columns:
                loads[name] = quantity.onset, columns[name]
            elif name in task.made_of(columns):
                blank = np.full(len(X), np.nan)
                inputs = np.column_stack([columns.get(each, blank) for each in task.input_names])
                values = task.features(inputs, [name])[:, 0]
                loads[name] = quantity.onset, np.nan_to_num(values, nan=np.inf)
        return loads

    def _failure_chance(self, X: np.ndarray) -> np.ndarray:
        """Give each row's chance that the wall fails at all, or 1 if no load has an onset."""
        chance = np.ones(len(X))
        for name, (_, loads) in self._loads(X).items():
            chance *= self.onsets_[name].failure_chance(loads)
        return chance

    def _trait(self, name: str) -> np.ndarray:
        """Return what the task says of each used column, such as its `direction` or its `role`."""
        return np.array([getattr(quantity, name) for quantity in self.quantities_])

    def _fit(self, X: np.ndarray, y: np.ndarray, weights: np.ndarray, sites: np.ndarray) -> None:
        """Fit the model, in a subclass. The labels count from 0 without a gap."""
        raise NotImplementedError

    def _exceeds(self, X: np.ndarray) -> np.ndarray:
        """Return the chance that a failed wall exceeds each label: (rows, labels - 1)."""
        raise NotImplementedError
