"""LightGBM's classifier, without the copy through text that ends its training.

With many trees on few cases, that copy is two fifths of a fit.
"""

from typing import Any, Self

import numpy as np
from lightgbm import Dataset, LGBMClassifier, train

FEW_ROUNDS = 200
"""Up to here the copy costs less than starting twice."""


class LightGBM(LGBMClassifier):
    n_estimators: int

    def fit(self, X: Any, y: Any, sample_weight: Any = None, **options: Any) -> Self:  # type: ignore[override]
        if options or self.class_weight or self.n_estimators <= FEW_ROUNDS:
            super().fit(X, y, sample_weight, **options)
            return self
        rounds, self.n_estimators = self.n_estimators, 1
        try:
            super().fit(X, y, sample_weight)
        finally:
            self.n_estimators = rounds
        params = self.booster_.params | {"num_iterations": rounds}
        data = Dataset(X, np.searchsorted(self.classes_, y), weight=sample_weight)
        self._Booster = train(params, data, keep_training_booster=True).free_dataset()
        return self
