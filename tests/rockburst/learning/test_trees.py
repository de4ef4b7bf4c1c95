import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.ensemble import ExtraTreesRegressor, RandomForestClassifier

from rockburst.learning.trees import PATHS_AT_ONCE, Trees


@settings(max_examples=25, derandomize=True, deadline=None)
@given(seed=st.integers(0, 99), leaf=st.sampled_from([1, 5, 80]), missing=st.sampled_from([0, 0.2]))
def test_plain_trees_answer_as_the_forest_that_they_were_copied_from(seed, leaf, missing):
    rng = np.random.default_rng(seed)
    # Tenths fall on either side of a threshold when they are rounded to single precision.
    X, y = rng.integers(20, size=(PATHS_AT_ONCE, 3)) / 10, rng.choice([0, 1, 3], 80)
    X[rng.random(X.shape) < missing] = np.nan
    X[80:] += 0.05
    params = {"n_estimators": 3, "min_samples_leaf": leaf, "random_state": seed}
    classifier = RandomForestClassifier(**params).fit(X[:80], y)
    regressor = ExtraTreesRegressor(**params).fit(X[:80], y)
    shares, values = (Trees.from_estimators(f.estimators_).mean(X) for f in (classifier, regressor))
    np.testing.assert_array_equal(shares, classifier.predict_proba(X))
    np.testing.assert_array_equal(values[:, 0], regressor.predict(X))
