import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier

from rockburst.learning.forests import fit_forest, is_plain_forest

PARAMETERS = {
    "bootstrap": st.booleans(),
    "criterion": st.sampled_from(["gini", "entropy"]),
    "max_depth": st.sampled_from([None, 2]),
    "max_features": st.sampled_from(["sqrt", 0.7, None]),
    "max_leaf_nodes": st.sampled_from([None, 5]),
    "min_samples_leaf": st.sampled_from([1, 3, 0.1]),
    "min_samples_split": st.sampled_from([2, 9]),
}


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    kind=st.sampled_from([RandomForestClassifier, ExtraTreesClassifier]),
    parameters=st.fixed_dictionaries({}, optional=PARAMETERS),
    seed=st.integers(0, 99),
)
def test_it_grows_the_forest_that_scikit_learn_grows(kind, parameters, seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(200, 4)).round(1)
    y = np.r_[rng.integers(3, size=59), 3]  # Some bootstrap samples lack the last class.
    ours = kind(n_estimators=6, random_state=seed, **parameters)
    theirs = clone(ours).fit(X[:60], y)
    assert is_plain_forest(ours, X)
    fit_forest(ours, X[:60], y)

    assert ours.get_params() == theirs.get_params()
    np.testing.assert_array_equal(ours.predict_proba(X), theirs.predict_proba(X))
    np.testing.assert_array_equal(ours.feature_importances_, theirs.feature_importances_)
    np.testing.assert_array_equal(ours.estimators_samples_, theirs.estimators_samples_)


@pytest.mark.parametrize(
    "other",
    [{"class_weight": "balanced"}, {"max_samples": 0.5}, {"n_estimators": 0}, {"ccp_alpha": 0.1}],
)
def test_a_forest_with_another_setting_is_left_to_scikit_learn(other):
    assert not is_plain_forest(RandomForestClassifier(random_state=0, **other), np.eye(3))


def test_so_are_a_subclass_and_missing_numbers():
    own = type("RandomForestClassifier", (RandomForestClassifier,), {"__module__": __name__})
    assert not is_plain_forest(own(random_state=0), np.eye(3))
    assert not is_plain_forest(RandomForestClassifier(random_state=0), np.full((3, 3), np.nan))
