"""One contract, over every learner that the config has."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.utils.estimator_checks import check_estimator

from experiments.config.grid import read_grid
from experiments.config.options import default_loader, option
from rockburst.evaluation.fits import pack, unpack
from rockburst.members.kernels import CalibratedSVC, RbfGaussianProcess
from rockburst.members.member import fit_member
from rockburst.members.tuning import search

LEARNERS = [
    name
    for name in default_loader().get_group_options("learner")
    if list(option(default_loader(), "learner", name)) == [name]
]


def recipe_and_rows(learner, *arguments):
    grid = read_grid(["data=simulated", "data.rows=90", f"learner={learner}", *arguments])
    (point,) = grid.points
    return point.recipe.members[0], point.evaluation().assignments[0].rows


def shortened(recipe):
    sizes = {"n_estimators", "iterations"} & recipe.learner.params.keys()
    params = recipe.learner.params | dict.fromkeys(sizes, 5)
    return replace(recipe, learner=replace(recipe.learner, params=params))


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("grades", [(0, 1, 2, 3), (0, 2, 3), (1, 3), (2,)])
def test_there_are_four_probabilities_whichever_grades_were_seen(learner, grades):
    recipe, rows = recipe_and_rows(learner)
    member, _ = fit_member(recipe, rows[np.isin(rows.grades, grades)])
    probabilities = member.predict_proba(rows.inputs)
    assert probabilities.shape == (90, 4) and probabilities.min() >= 0
    assert probabilities.sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("learner", LEARNERS)
def test_a_fit_is_repeatable_and_survives_storage(learner):
    recipe, rows = recipe_and_rows(learner, "seed=3")
    one, other = (fit_member(recipe, rows)[0] for _ in range(2))
    stored = unpack(pack(other))
    assert stored.predict_proba(rows.inputs) == pytest.approx(one.predict_proba(rows.inputs))


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("tuning", ["paper_ensembles", "paper_shallow"])
def test_the_papers_parameters_fit_a_grade_with_one_row(learner, tuning):
    recipe, rows = recipe_and_rows(learner, f"tuning={tuning}")
    kept = rows.grades != 3
    kept[np.argmin(kept)] = True
    member, _ = fit_member(shortened(recipe), rows[kept])
    assert member.predict_proba(rows.inputs).sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("learner", LEARNERS)
def test_a_search_gives_its_best_trial(learner):
    recipe, rows = recipe_and_rows(learner, "tuning=random", "tuning.trials=2", "tuning.folds=2")
    if not recipe.tuning:
        assert "space" not in option(default_loader(), "learner", learner)[learner]
        return
    tuned, trials = search(shortened(recipe), recipe.tuning, rows)
    assert tuned.keys() == recipe.tuning.space.keys()
    assert tuned.items() <= min(trials, key=lambda trial: trial["rps"]).items()


@pytest.mark.parametrize("estimator", [CalibratedSVC(), RbfGaussianProcess()])
def test_our_wrappers_follow_scikit_learns_conventions(estimator):
    results = check_estimator(estimator, on_fail=None, on_skip=None)
    assert [result["check_name"] for result in results if result["status"] == "failed"] == []
