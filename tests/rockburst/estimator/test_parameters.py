"""The classifier's parameters are true, and each has an effect or is refused."""

from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_predict, cross_val_score
from sklearn.naive_bayes import GaussianNB

from experiments.config.grid import read_grid
from rockburst import RockburstClassifier, SiteKFold, load_model, rps_scorer
from rockburst.errors import UserError
from rockburst.estimator.stored import stored_arguments
from rockburst.learning.scores import rps

INPUTS = ["sigma_theta", "sigma_c", "sigma_t", "wet"]
NAMES = np.array(["none", "light", "moderate", "strong"])


@pytest.fixture(scope="module")
def cases(simulated):
    return simulated.distinct[INPUTS], simulated.distinct["grade"], simulated.distinct["site"]


def probabilities(model, cases, **weights):
    return model.fit(*cases, **weights).predict_proba(cases[0])


@pytest.mark.parametrize("words", [NAMES, np.array(["wu", "qingwei", "zhongdeng", "qianglie"])])
def test_words_that_scikit_learn_renumbers_are_refused(cases, words):
    X, y, sites = cases
    model, options = RockburstClassifier("ordinal_logit"), {"groups": sites, "cv": SiteKFold(3)}
    with pytest.raises(ValueError, match="renumber words alphabetically"):
        cross_val_predict(model, X, words[y], method="predict_proba", **options)
    assert cross_val_predict(model, X, y, method="predict_proba", **options).shape == (len(y), 4)


def test_shuffled_grades_and_a_series_in_any_order_are_not_refused(cases):
    X, y, _ = cases
    for seed in range(20):
        RockburstClassifier("nb").fit(X, np.random.default_rng(seed).permutation(y))
    assert RockburstClassifier("nb").fit(X, 3 - y).score(X, 3 - y) > 0.4


@pytest.mark.parametrize(
    ("overrides", "named"),
    [
        (["learner=lr", "sampler=smote", "seed=4"], {"learner": "lr", "sampler": "smote"}),
        (["learner=ordinal", "fusion=stack_lr"], {"learner": "ordinal", "fusion": "stack_lr"}),
        (["learner=[lr,dt]", "fusion=greedy"], {"learner": ["lr", "dt"], "fusion": "greedy"}),
        (["learner=[lr,dt]", "learner.lr.params.C=3", "fusion=greedy", "fusion.steps=2"], {}),
        (["learner=lr", "preprocess=[outliers,pca]"], {"preprocess": ["outliers", "pca"]}),
        (["learner=svm", "preprocess=pca", "preprocess.pca.params.n_components=2"], {}),
        (["learner=svm", "tuning=random", "sampler=smote", "sampler.k_neighbors=2"], {}),
    ],
)
def test_the_arguments_of_a_stored_model_make_its_recipe(cases, overrides, named):
    (point,) = read_grid(["data=simulated", *overrides]).points
    recipe = point.recipe
    card = {"params": point.params, "recipe": asdict(recipe), "caution": recipe.caution}
    arguments = stored_arguments(card | {"features": recipe.members[0].features})
    assert {name: arguments[name] for name in named} == named
    made = clone(RockburstClassifier(**arguments))._recipe(point.dataset.cases.task, cases[0])
    assert made == recipe


def test_a_search_over_a_loaded_model_tries_different_learners(champion, cases):
    X, y, sites = cases
    loaded = load_model(champion)
    assert loaded.learner == ["ordinal_logit", "monotone_forest"]
    grid = {"learner": ["lr", "nb", "dt"]}
    search = GridSearchCV(loaded, grid, scoring=rps_scorer, cv=SiteKFold(3), refit=False)
    assert len(set(search.fit(X, y, groups=sites).cv_results_["mean_test_score"])) == 3


def test_a_recipe_is_refused_beside_what_it_would_override(cases):
    recipe = asdict(read_grid(["data=simulated", "learner=nb"]).points[0].recipe)
    assert RockburstClassifier(recipe=recipe).fit(*cases).score(*cases[:2]) > 0.4
    with pytest.raises(ValueError, match="would have no effect: learner"):
        RockburstClassifier("lr", recipe=recipe).fit(*cases)


def test_a_named_learners_parameters_can_be_set_and_searched(cases):
    X, y, sites = cases
    grid = {"learner__C": [1e-4, 1]}
    search = GridSearchCV(RockburstClassifier("lr"), grid, scoring=rps_scorer, cv=SiteKFold(3))
    assert search.fit(X, y, groups=sites).best_estimator_.get_params()["learner__C"] == 1
    weak, usual = search.cv_results_["mean_test_score"]
    assert weak < usual - 0.02


def test_preprocessing_is_a_name_or_the_users_own_object(cases):
    plain, named, own = (
        probabilities(RockburstClassifier("nb", preprocess=step), cases)
        for step in (None, "select", SelectKBest(k=3))
    )
    assert np.array_equal(named, own) and not np.allclose(named, plain)


def test_a_parameter_reaches_one_learner_of_a_pool(cases):
    pool = RockburstClassifier([GaussianNB(), "dt"])
    for params in ({"learner__dt__max_depth": 1}, {"learner__GaussianNB__var_smoothing": 0.1}):
        changed = clone(pool).set_params(**params)
        assert not np.allclose(probabilities(pool, cases), probabilities(changed, cases))
    with pytest.raises(ValueError, match="NAME is one of GaussianNB, dt"):
        clone(pool).set_params(learner__C=2).fit(*cases)
    with pytest.raises(ValueError, match="lightgbm has no parameter C"):
        RockburstClassifier("lightgbm").set_params(learner__C=2).fit(*cases)


@pytest.mark.parametrize("options", [{"learner": "ordinal"}, {"learner": "lr", "sampler": "smote"}])
def test_heavier_cases_pull_the_probabilities_their_way(cases, options):
    model, y = RockburstClassifier(**options), cases[1]
    usual = probabilities(model, cases)
    np.testing.assert_allclose(probabilities(model, cases, sample_weight=1 + 0 * y), usual)
    heavier = probabilities(model, cases, sample_weight=np.where(y == 3, 8, 1))
    assert heavier[:, 3].mean() > usual[:, 3].mean() + 0.05


def test_a_case_of_no_weight_is_left_out(cases):
    kept, model = np.arange(len(cases[1])) % 3 > 0, RockburstClassifier("lr")
    weighted = probabilities(model, cases, sample_weight=kept)
    without = model.fit(*(each[kept] for each in cases)).predict_proba(cases[0])
    np.testing.assert_allclose(weighted, without)


def test_weights_that_cannot_count_are_refused(cases):
    ones = np.ones(len(cases[1]))
    with pytest.raises(UserError, match="knn takes no sample_weight"):
        RockburstClassifier("knn").fit(*cases, sample_weight=ones)
    with pytest.raises(ValueError, match="Negative"):
        RockburstClassifier("lr").fit(*cases, sample_weight=-ones)


def test_calibrating_within_two_sites_is_said(cases, recwarn):
    X, y, sites = cases
    RockburstClassifier("nb").fit(X, y, sites).answer(X[:1])
    assert not [each for each in recwarn if each.category is UserWarning]
    with pytest.warns(UserWarning, match=r"2 site\(s\).* calibrated within those sites"):
        RockburstClassifier("nb").fit(X, y, np.arange(len(y)) % 2).answer(X[:1])


def test_the_scorer_gives_the_same_rps_however_grades_are_written(cases):
    X, y, sites = cases
    model, options = LogisticRegression(max_iter=2000), {"groups": sites, "cv": SiteKFold(3)}
    X = np.log(X)
    held_out = cross_val_predict(model, X, y, method="predict_proba", **options)
    tests = [test for _, test in SiteKFold(3).split(X, groups=sites)]
    expected = [-rps(y.to_numpy()[test], held_out[test]).mean() for test in tests]
    for labels in (y, y + 1, NAMES[y], pd.Series(pd.Categorical.from_codes(y, [*"zyxw"], True))):
        scores = cross_val_score(model, X, labels, scoring=rps_scorer, **options)
        np.testing.assert_allclose(scores, expected, atol=1e-4)
    unordered = np.array([*"zyxw"])[y]
    with pytest.raises(ValueError, match="order of these grades is not known"):
        rps_scorer(model.fit(X, unordered), X, unordered)
