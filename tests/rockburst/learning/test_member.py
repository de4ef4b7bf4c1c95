"""One contract, over every learner that the config has."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from sklearn.utils.estimator_checks import check_estimator

from experiments.config.grid import read_grid
from rockburst.cases.rows import Rows
from rockburst.learning.kernels import CalibratedSVC, RbfGaussianProcess
from rockburst.learning.member import fit_member
from rockburst.learning.scores import rps
from rockburst.learning.tuning import search
from rockburst.task.loading import make_task, shipped_task
from rockburst.task.shipped import shipped
from tests.options import choices

TASK = shipped_task()
LEARNERS = [name for name in choices("learner") if name in shipped("learner", name)]


TUNABLE = [name for name in LEARNERS if "space" in shipped("learner", name)[name]]


@cache
def points(*arguments):
    learners = ",".join(TUNABLE if "tuning=random" in arguments else LEARNERS)
    grid = read_grid(["data=simulated", "data.rows=90", f"learner={learners}", *arguments])
    return {point.labels["learner"]: point for point in grid.points}


def recipe_and_rows(learner, *arguments):
    point = points(*arguments)[learner]
    return point.recipe.members[0], point.evaluation().splits[0].rows


def shortened(recipe):
    sizes = {"n_estimators", "iterations"} & recipe.learner.params.keys()
    params = recipe.learner.params | dict.fromkeys(sizes, 5)
    return replace(recipe, learner=replace(recipe.learner, params=params))


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("grades", [(0, 1, 2, 3), (0, 2, 3), (1, 3), (2,)])
def test_there_are_four_probabilities_whichever_grades_were_seen(learner, grades):
    recipe, rows = recipe_and_rows(learner)
    member, _ = fit_member(TASK, recipe, rows[np.isin(rows.grades, grades)])
    probabilities = member.predict_proba(rows.inputs)
    assert probabilities.shape == (90, 4) and probabilities.min() >= 0
    assert probabilities.sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("learner", LEARNERS)
def test_a_fit_is_repeatable(learner):
    recipe, rows = recipe_and_rows(learner, "seed=3")
    one, other = (fit_member(TASK, recipe, rows)[0] for _ in range(2))
    assert other.predict_proba(rows.inputs) == pytest.approx(one.predict_proba(rows.inputs))


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("tuning", ["paper_ensembles", "paper_shallow"])
def test_the_papers_parameters_fit_a_grade_with_one_row(learner, tuning):
    recipe, rows = recipe_and_rows(learner, f"tuning={tuning}")
    kept = rows.grades != 3
    kept[np.argmin(kept)] = True
    member, _ = fit_member(TASK, shortened(recipe), rows[kept])
    assert member.predict_proba(rows.inputs).sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("learner", TUNABLE)
def test_its_search_space_holds_parameters_that_it_takes(learner):
    recipe, rows = recipe_and_rows(learner, "tuning=random", "tuning.trials=2")

    def score(params, _):
        member, _ = fit_member(TASK, shortened(recipe.tuned(params)), rows)
        return rps(rows.grades, member.predict_proba(rows.inputs)).mean()

    tuned, trials = search(recipe.tuning, 0, 1, score)
    assert tuned.keys() == recipe.tuning.space.keys()
    assert tuned.items() <= min(trials, key=lambda trial: trial["rps"]).items()


@pytest.mark.parametrize(
    "learner", [n for n in LEARNERS if "criterion" not in str(shipped("learner", n))]
)
def test_it_learns_ten_grades_from_categories_and_negative_or_missing_numbers(learner):
    inputs = {"kind": {"kind": "category", "categories": ["a", "b"]}, "x": None, "zero": None}
    task = make_task(
        {"name": "t", "grades": list(range(10)), "inputs": inputs, "derived": {"q": "x / zero"}}
    )
    rng = np.random.default_rng(0)
    values = np.c_[rng.integers(2, size=200), rng.uniform(-5, 0, 200), np.zeros(200)]
    grades = (5 * values[:, 0] + values[:, 1] + 5).astype(int)
    values[::9, 1] = values[::31, 0] = np.nan
    recipe = replace(recipe_and_rows(learner)[0], features=task.feature_names)
    member, _ = fit_member(task, recipe, Rows(values, grades, np.arange(200) // 5))
    assert (
        rps(grades, member.predict_proba(values)).mean()
        < 0.6 * rps(grades, np.full((200, 10), 0.1)).mean()
    )


@pytest.mark.parametrize("estimator", [CalibratedSVC(), RbfGaussianProcess()])
def test_our_wrappers_follow_scikit_learns_conventions(estimator):
    expected = {"check_sample_weight_equivalence_on_dense_data": "a repeated row is another site"}
    results = check_estimator(
        estimator, expected_failed_checks=expected, on_fail=None, on_skip=None
    )
    assert [result["check_name"] for result in results if result["status"] == "failed"] == []
