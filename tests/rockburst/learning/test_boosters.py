import pickle

import numpy as np
import pytest
from lightgbm import LGBMClassifier
from sklearn.base import clone
from xgboost import XGBClassifier

from rockburst.learning.lgbm import LightGBM
from rockburst.learning.xgb import XGBoost

SAMPLED = {"subsample": 0.8, "colsample_bytree": 0.7, "random_state": 3, "n_jobs": 1}
LONG = {"n_estimators": 210, "verbose": -1, "min_child_samples": 5, "subsample_freq": 1, **SAMPLED}


@pytest.mark.parametrize(
    ("ours", "theirs", "params"),
    [
        (XGBoost, XGBClassifier, SAMPLED),
        (XGBoost, XGBClassifier, {"n_estimators": 9, "max_bin": 8, "n_jobs": 1}),
        (XGBoost, XGBClassifier, {"n_estimators": 9, "tree_method": "exact", **SAMPLED}),
        (LightGBM, LGBMClassifier, LONG),
        (LightGBM, LGBMClassifier, {"max_bin": 8, **LONG}),
        (LightGBM, LGBMClassifier, {"class_weight": "balanced", **LONG}),
    ],
)
@pytest.mark.parametrize(("grades", "weighted"), [(4, False), (4, True), (2, False)])
def test_it_is_the_librarys_own_model(simulated, ours, theirs, params, grades, weighted):
    X, y = simulated.task.encode(simulated.rows), simulated.rows["grade"].to_numpy() % grades
    weights = np.random.default_rng(0).uniform(0.5, 2, len(y)) if weighted else None
    quick, plain = (
        clone(kind(**params)).fit(X, y, sample_weight=weights) for kind in (ours, theirs)
    )
    for model in (quick, pickle.loads(pickle.dumps(quick))):
        np.testing.assert_allclose(model.predict_proba(X * 1.01), plain.predict_proba(X * 1.01))
        np.testing.assert_allclose(model.feature_importances_, plain.feature_importances_)
