import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor, RandomForestClassifier
from sklearn.utils.estimator_checks import check_estimator

from rockburst.learning.forest import ExtraTrees, RandomForest
from rockburst.learning.monotone import MonotoneForest
from rockburst.learning.ordinal import FLOOR
from rockburst.task.loading import shipped_task

PAIRS = [(RandomForest, RandomForestClassifier), (ExtraTrees, ExtraTreesClassifier)]
PARAMS = st.fixed_dictionaries(
    {"n_estimators": st.integers(1, 6), "random_state": st.integers(0, 99)},
    optional={
        "bootstrap": st.booleans(),
        "criterion": st.sampled_from(["gini", "entropy"]),
        "max_depth": st.integers(1, 8),
        "max_features": st.sampled_from(["log2", None, 0.5, 3]),
        "min_samples_leaf": st.sampled_from([1, 2, 7, 0.1]),
        "min_samples_split": st.integers(2, 12),
    },
)


@pytest.mark.parametrize(("ours", "theirs"), PAIRS)
@settings(max_examples=40, derandomize=True, deadline=None)
@given(params=PARAMS, other=st.sampled_from([{}, {}, {"class_weight": "balanced"}]))
def test_a_forest_equals_scikit_learns(ours, theirs, params, other):
    rng = np.random.default_rng(params["random_state"])
    X, y, new = rng.normal(size=(80, 5)), rng.choice([0, 1, 3], 80), rng.normal(size=(50, 5))
    quick, plain = (forest(**params, **other).fit(X, y) for forest in (ours, theirs))
    assert np.array_equal(quick.predict_proba(new), plain.predict_proba(new))
    assert np.array_equal(quick.feature_importances_, plain.feature_importances_)


@pytest.mark.parametrize(("ours", "theirs"), PAIRS)
def test_a_forest_passes_the_checks_that_scikit_learns_does(ours, theirs):
    def failures(forest):
        results = check_estimator(forest(n_estimators=5), on_fail=None, on_skip=None)
        return {result["check_name"] for result in results if result["status"] == "failed"}

    assert failures(ours) <= failures(theirs)


def test_the_monotone_forest_equals_scikit_learns_extra_trees():
    rng = np.random.default_rng(0)
    X, y, weights = rng.uniform(1, 9, (200, 2)), rng.integers(2, size=200), rng.uniform(0.5, 2, 200)
    ours = MonotoneForest(9, task=shipped_task(), features=("wet", "sigma_c")).fit(X, y, weights)
    state = np.random.RandomState([0, 0])
    theirs = ExtraTreesRegressor(
        9, min_samples_leaf=3, max_features=0.5, monotonic_cst=[1, 0], random_state=state
    )
    expected = theirs.fit(np.log(X), y, weights).predict(np.log(X))
    np.testing.assert_allclose(ours.predict_proba(X)[:, 1], (expected + FLOOR) / (1 + 2 * FLOOR))
