"""An empirical criterion as a learner, so that a leaderboard shows what a rule of thumb scores."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

from rockburst.errors import Inapplicable
from rockburst.learning.scores import confusion
from rockburst.task.definition import Task


class Rule(ClassifierMixin, BaseEstimator):
    """Forecasts, for each band between the criterion's cuts, its grades' shares in training.

    Each band also counts one case of its own grade, so an empty band answers as the criterion.
    """

    knows_grades = True

    def __init__(
        self, criterion: str, task: Task | None = None, features: tuple[str, ...] | None = None
    ) -> None:
        self.criterion = criterion
        self.task = task
        self.features = features

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        """Count the grades of the training cases in each band of the criterion."""
        if not (self.task and self.features):
            raise Inapplicable(f"the {self.criterion} criterion cannot be a meta-model")
        criteria = {criterion.name: criterion for criterion in self.task.criteria}
        if self.criterion not in criteria:
            raise Inapplicable(f"task={self.task.name} has no criterion {self.criterion}")
        self.criterion_ = criteria[self.criterion]
        needed = self.criterion_.feature
        if needed not in self.features:
            raise Inapplicable(f"the {self.criterion} criterion needs {needed} among its inputs")
        self.column_, levels = self.features.index(needed), len(self.task.grades)
        counts = confusion(y, self._bands(X), levels).T + np.eye(levels)
        self.shares_ = counts / counts.sum(axis=1, keepdims=True)
        self.classes_ = np.arange(levels)
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        """Return the grades' shares in each row's band, in an array of shape (rows, grades)."""
        return self.shares_[self._bands(X)]

    def predict(self, X: np.ndarray) -> np.ndarray:
        """Return the commonest grade in each row's band."""
        return self.predict_proba(X).argmax(axis=1)

    def _bands(self, X: np.ndarray) -> np.ndarray:
        """Give the grade that the empirical criterion alone assigns to each row."""
        return self.criterion_.grade(np.asarray(X)[:, self.column_])
