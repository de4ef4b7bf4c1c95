"""An empirical criterion as a learner, so that a leaderboard shows what a rule of thumb scores."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

from rockburst.errors import Inapplicable
from rockburst.schema import FEATURES, GRADES
from rockburst.task.criteria import CRITERIA


class Rule(ClassifierMixin, BaseEstimator):
    """Learns nothing, and puts all its probability on the criterion's grade."""

    knows_grades = True

    def __init__(self, criterion: str, features: tuple[str, ...] | None = FEATURES) -> None:
        self.criterion = criterion
        self.features = features

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        needed = CRITERIA[self.criterion].feature
        if not self.features or needed not in self.features:
            raise Inapplicable(f"the {self.criterion} criterion needs {needed} among its inputs")
        self.column_ = self.features.index(needed)
        self.classes_ = np.arange(len(GRADES))
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return np.eye(len(GRADES))[self.predict(X)]

    def predict(self, X: np.ndarray) -> np.ndarray:
        return CRITERIA[self.criterion].grade(np.asarray(X)[:, self.column_])
