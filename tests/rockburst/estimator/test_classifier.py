import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from imblearn.combine import SMOTEENN
from sklearn.base import clone
from sklearn.inspection import partial_dependence, permutation_importance
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from experiments.compute.cache import Cache
from experiments.config.grid import read_grid
from rockburst import RockburstClassifier, SiteKFold, load_cases, load_model

INPUTS = ["sigma_theta", "sigma_c", "sigma_t", "wet"]
NAMES = np.array(["none", "light", "moderate", "strong"])
QUICK = {"learner": ["ordinal_logit", "dt"]}


@pytest.fixture(scope="module")
def cases(simulated):
    return simulated.distinct[INPUTS], simulated.distinct["grade"], simulated.distinct["site"]


@pytest.fixture(scope="module")
def fitted(cases):
    return RockburstClassifier(**QUICK).fit(*cases)


def test_it_passes_scikit_learns_checks():
    excused = {
        "check_classifiers_classes": "three words have no known order, so it refuses them",
        "check_sample_weight_equivalence_on_dense_data": "the imputer and scalers count rows alike",
    }
    check_estimator(RockburstClassifier(**QUICK), expected_failed_checks=excused, on_skip=None)


def test_by_default_it_is_the_champion_and_the_splitter_gives_the_sweeps_folds(published):
    best = read_grid(["experiment=best", "data=published", "protocol.repeats=1"]).points[0]
    result, table = Cache.open().computer()(best.evaluation()), load_cases()
    X, y, sites = table[INPUTS], table["grade"], table["site"]
    served = RockburstClassifier().fit(X, y, sites).predict_proba(result.check["inputs"])
    np.testing.assert_allclose(served, result.check["probabilities"], atol=1e-12)
    tested = cross_val_predict(
        RockburstClassifier(),
        X.assign(site=sites),
        y,
        groups=sites,
        cv=SiteKFold(),
        method="predict_proba",
    )
    np.testing.assert_allclose(tested, result.predictions.filter(regex="^p_"), atol=1e-12)


def test_a_stored_model_answers_as_its_refit_does_and_pickles(champion, cases, tmp_path):
    loaded, (X, *_) = load_model(champion), cases
    refitted = clone(loaded).set_params(folds=3).fit(*cases)
    same = ["plan_for", "grade_low", "grade_high", "p_none", "p_strong"]
    pd.testing.assert_frame_equal(loaded.answer(X)[same], refitted.answer(X)[same])
    assert loaded.predict_proba(X.drop(columns="sigma_t")).shape == (len(X), 4)

    (tmp_path / "model.pkl").write_bytes(pickle.dumps(loaded))
    script = "import pickle; print(pickle.load(open('model.pkl', 'rb'))([[60, 120, 7, 4]])[0, 3])"
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path)
    assert float(printed) == loaded.predict_proba([[60, 120, 7, 4]])[0, 3]


@pytest.mark.parametrize(
    "relabel",
    [lambda y: NAMES[y], lambda y: y + 1, lambda y: pd.Categorical.from_codes(y, [*"zyxw"], True)],
    ids=["names", "from one", "categorical"],
)
def test_grades_keep_their_order_however_they_are_written(fitted, cases, relabel):
    X, y, sites = cases
    other = RockburstClassifier(**QUICK).fit(X, relabel(y), sites)
    assert list(other.predict(X)) == list(relabel(fitted.predict(X)))
    column = list(other.classes_).index(relabel(np.array([3]))[0])
    np.testing.assert_allclose(other.predict_proba(X)[:, column], fitted.predict_proba(X)[:, 3])


def test_zeros_and_ones_are_not_called_none_and_light(cases):
    X, y, sites = cases
    answers = RockburstClassifier(**QUICK).fit(X, (y > 1).astype(int), sites).answer(X)
    assert set(answers["grade"]) == {"0", "1"} and "russenes" not in answers


def test_further_columns_are_inputs_even_if_categories_negative_or_missing(cases):
    X, y, sites = cases
    X = X.assign(rock=np.where(y > 1, "granite", "shale"), dip=np.where(y % 2, -y, np.nan))
    model = RockburstClassifier("lr", sampler="smote").fit(X, y, sites)
    assert model.score(X, y) > 0.9
    assert "no training case has" in model.answer(X[:1].assign(rock="basalt"))["flags"][0]
    assert model.predict(X[X.columns[::-1]]).tolist() == model.predict(X).tolist()


def test_it_takes_a_users_own_learner_and_sampler_inside_a_pipeline(cases):
    X, y, sites = cases
    model = RockburstClassifier([LogisticRegression(), "dt"], "stack_lr", SMOTEENN())
    scores = cross_validate(
        make_pipeline(StandardScaler(), model), X, y, groups=sites, cv=SiteKFold(3)
    )
    assert scores["test_score"].mean() > y.value_counts(normalize=True).max()


def test_tools_that_explain_it_may_ask_about_impossible_rocks(fitted, cases):
    X, y, _ = cases
    impossible = X[:2].assign(sigma_t=[500, -1], wet=0)
    assert np.isfinite(fitted.predict_proba(impossible)).all()
    with pytest.raises(Exception, match="not above zero"):
        fitted.answer(impossible)
    drops = permutation_importance(fitted, X, y, n_repeats=2, random_state=0).importances_mean
    assert drops[0] > drops[2]
    strong = partial_dependence(fitted, X, ["sigma_theta"], grid_resolution=5)["average"][3]
    assert strong[-1] > strong[0]


def test_shap_values_add_up_to_its_probabilities(fitted, cases):
    shap, X = pytest.importorskip("shap"), cases[0]
    explained = shap.Explainer(fitted, X[:10], algorithm="permutation")(X[:2], max_evals=18)
    total = explained.values.sum(axis=1) + explained.base_values
    np.testing.assert_allclose(total, fitted.predict_proba(X[:2]), atol=1e-9)


def test_a_lower_risk_raises_plans_without_a_refit(fitted, cases):
    usual, careful = (
        fitted.answer(cases[0], risk)["plan_for"].eq("strong") for risk in (None, 0.05)
    )
    assert careful[usual].all() and careful.sum() > usual.sum()


def test_a_copy_learns_a_site_that_bursts_harder(fitted, cases):
    X, y, _ = cases
    before, learned = (
        fitted.predict_proba(X),
        fitted.learning_from(X[:40], np.minimum(y[:40] + 1, 3)),
    )
    assert learned.predict_proba(X)[:, 3].mean() > before[:, 3].mean() + 0.1
    assert np.array_equal(learned.predict_proba(X)[:, 3], learned.answer(X)["p_strong"])
    assert np.array_equal(fitted.predict_proba(X), before)


def test_importing_the_library_changes_no_setting_and_prints_nothing():
    script = """
import gc, os
before = gc.get_threshold(), gc.isenabled(), {n: v for n, v in os.environ.items() if "THREADS" in n}
from rockburst import *
from experiments import sweep
assert before == (gc.get_threshold(), gc.isenabled(), {n: v for n, v in os.environ.items() if "THREADS" in n})
"""  # noqa: E501
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, env={"PYTHONPATH": sys.path[0]}
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
