"""XGBoost's classifier, without the copy through bytes that ends its training.

With many trees on few cases, that copy is a quarter of a fit.
"""

from typing import Any, Self

from xgboost import DMatrix, XGBClassifier


class XGBoost(XGBClassifier):
    def fit(self, X: Any, y: Any, *, sample_weight: Any = None, **options: Any) -> Self:
        if options or self.callbacks:
            return super().fit(X, y, sample_weight=sample_weight, **options)
        stated, rounds, self.n_estimators = self.n_estimators, self.get_num_boosting_rounds(), 0
        try:
            super().fit(X, y, sample_weight=sample_weight)
        finally:
            self.n_estimators = stated
        data = DMatrix(X, y, weight=sample_weight, missing=self.missing, nthread=self.n_jobs)
        for step in range(rounds):
            self.get_booster().update(data, step)
        return self
