from dataclasses import asdict, replace

import numpy as np
import pytest

from rockburst.errors import Inapplicable
from rockburst.learning.member import fit_member
from rockburst.learning.preprocessing import Log, fit_steps, transformed
from rockburst.learning.recipe import Component, Recipe, Step
from tests.rockburst.evaluation.test_scoring import evaluation

GRADES = np.arange(60) % 2
NAMES = ("telling", "noise", "signed")
VALUES = np.random.default_rng(0).uniform(1, 2, (60, 3)) + np.outer(GRADES, [2, 0, 0]) - [0, 0, 1.5]


def fitted(*steps, values=VALUES):
    return fit_steps(steps, values, NAMES, GRADES, ("none", "burst"), seed=0)


def member_and_rows(*arguments):
    scored = evaluation(*arguments)
    (split,) = scored.splits
    return split.task, scored.recipe.members[0], split.rows


def test_a_chain_records_the_rows_and_columns_that_each_step_dropped_or_made():
    values = VALUES.copy()
    values[7, 1] = 100
    result = fitted(
        Step("sklearn.neighbors.LocalOutlierFactor", {"contamination": 0.01}, "outliers"),
        Step("rockburst.learning.preprocessing.Log", name="log"),
        Step("sklearn.feature_selection.SelectKBest", {"k": 1}, "select"),
        values=values,
    )
    outliers, log, select = result.record
    assert (outliers["dropped_rows"], outliers["dropped_grades"]) == ("7", "1 burst")
    assert (log["columns_kept"], log["columns_made"]) == ("signed", "log(telling), log(noise)")
    assert (select["rows_given"], select["columns_kept"]) == (59, "log(telling)")
    assert transformed(result.transformers, values) == pytest.approx(np.log(values[:, :1]))


def test_a_cleaner_of_imbalanced_learn_removes_rows_and_an_oversampler_is_turned_away():
    strategy = {"sampling_strategy": {0: 10, 1: 30}}
    kept = fitted(Step("imblearn.under_sampling.RandomUnderSampler", strategy)).kept
    assert np.bincount(GRADES[kept]).tolist() == [10, 30]
    with pytest.raises(Inapplicable, match="give it as the sampler"):
        fitted(Step("imblearn.over_sampling.RandomOverSampler", {"sampling_strategy": {0: 40}}))


def test_more_components_than_features_is_a_reason_to_skip():
    with pytest.raises(Inapplicable, match="the step pca cannot take these rows"):
        fitted(Step("sklearn.decomposition.PCA", {"n_components": 4}, "pca"))


def test_a_later_zero_has_a_finite_logarithm():
    assert np.isfinite(Log().fit(VALUES).transform([[0, -1, -1]])).all()


def test_steps_are_fitted_on_real_rows_and_the_sampler_gets_only_those_that_stay():
    task, recipe, rows = member_and_rows("learner=knn", "preprocess=[outliers,pca]")
    sampled = replace(recipe, sampler=Component("imblearn.over_sampling.SMOTE"))
    plain, oversampled = (fit_member(task, each, rows)[0] for each in (recipe, sampled))
    (one,), (other,) = plain.transformers, oversampled.transformers
    assert one[-1].n_samples_ == other[-1].n_samples_ == 114
    assert one[-1].components_ == pytest.approx(other[-1].components_)
    assert plain.classifier.estimator.n_samples_fit_ == 114
    assert oversampled.classifier.estimator.n_samples_fit_ > 114


@pytest.mark.parametrize("learner", ["wang", "ordinal_logit"])
def test_a_learner_that_reads_physical_quantities_takes_only_unchanged_columns(learner):
    fit_member(*member_and_rows(f"learner={learner}", "preprocess=outliers"))
    with pytest.raises(Inapplicable, match="in their own units"):
        fit_member(*member_and_rows(f"learner={learner}", "preprocess=log"))


def test_a_recipe_is_stored_whole_and_an_older_one_still_opens():
    recipe = evaluation("learner=lr", "preprocess=[log,pca]", "tuning=genetic").recipe
    assert Recipe.from_dict(asdict(recipe)) == recipe

    recipe = evaluation("learner=lr", "tuning=random").recipe
    older = asdict(recipe)
    (member,) = older["members"]
    del member["preprocess"], member["tuning"]["halving"]
    member["tuning"]["search"] = "random"
    assert Recipe.from_dict(older) == recipe
