"""The contract of every learner in the pool `ordinal`, on simulated cases."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.utils.estimator_checks import check_estimator

from experiments.config.grid import read_grid
from rockburst.cases.rows import Rows
from rockburst.errors import Inapplicable
from rockburst.learning.classifier import fit_classifier
from rockburst.learning.member import fit_member
from rockburst.learning.scores import rps
from rockburst.task.loading import shipped_task

TASK = shipped_task()
POINTS = read_grid(["data=simulated", "learner=ordinal", "features=m1,m2,m3,m4,m5,m6,raw"]).points
ROWS = POINTS[0].evaluation().splits[0].rows
TRAIN, TEST = ROWS[ROWS.groups % 3 > 0], ROWS[ROWS.groups % 3 == 0]


@pytest.fixture(params=POINTS[0].recipe.members, ids=lambda member: member.learner.name)
def recipe(request):
    return request.param


def skill(probabilities):
    frequencies = np.tile(np.bincount(TRAIN.grades) / len(TRAIN), (len(TEST), 1))
    return 1 - rps(TEST.grades, probabilities).mean() / rps(TEST.grades, frequencies).mean()


def test_it_follows_scikit_learns_conventions(recipe):
    few_trees = {"n_estimators": 3} if "n_estimators" in recipe.learner.params else {}
    check_estimator(
        recipe.learner.build(**few_trees),
        expected_failed_checks={
            "check_sample_weight_equivalence_on_dense_data": "a repeated row is another site"
        },
        on_skip=None,
    )


def test_it_beats_the_grade_frequencies_at_new_sites(recipe):
    assert skill(fit_member(TASK, recipe, TRAIN)[0].predict_proba(TEST.inputs)) > 0.25


@pytest.mark.parametrize("point", POINTS, ids=lambda point: point.labels["features"])
def test_it_keeps_to_the_tasks_directions_even_if_the_cases_say_otherwise(recipe, point):
    rng = np.random.default_rng(0)
    contrary = (TRAIN.inputs[:, 0] > 70) | (TRAIN.inputs[:, 3] > 7) | (TRAIN.inputs[:, 1] < 90)
    rows = replace(TRAIN, grades=np.where(contrary, 0, TRAIN.grades))
    member, _ = fit_member(TASK, replace(recipe, features=point.recipe.members[0].features), rows)
    inputs = TEST.inputs * rng.lognormal(size=TEST.inputs.shape)
    inputs[::2, 2] = inputs[::3, 3] = np.nan
    changed = rng.random(inputs.shape) < 0.4
    more = inputs * (1 + changed * rng.exponential(size=inputs.shape)) ** [1, -1, -1, 1]
    before, after = member.predict_proba(np.vstack([inputs, more])).cumsum(axis=1).reshape(2, -1, 4)
    assert np.all(after <= before + 1e-12)


def test_it_says_so_if_no_feature_has_a_direction_to_keep_to(recipe):
    with pytest.raises(Inapplicable, match="can use brittleness only if the task declares"):
        fit_member(TASK, replace(recipe, features=("brittleness",)), TRAIN)


@pytest.mark.parametrize(
    "rows",
    [
        TRAIN[np.arange(20)],
        TRAIN[TRAIN.grades != 1],
        TRAIN[TRAIN.grades >= 2],
        replace(TRAIN, groups=np.zeros_like(TRAIN.groups)),
        replace(TRAIN, inputs=np.ones_like(TRAIN.inputs)),
    ],
    ids=["tiny", "a grade missing", "two grades", "one site", "constant inputs"],
)
def test_awkward_cases_give_probabilities_for_just_the_grades_seen(recipe, rows):
    inputs = np.vstack([TEST.inputs, [1e-3, 1e3, 1e-2, 1e-3], [1e4, 1, 1e2, 1e3]])
    probabilities = fit_member(TASK, recipe, rows)[0].predict_proba(inputs)
    assert np.all((probabilities > 0) == np.isin(range(4), rows.grades))


def test_it_can_be_a_meta_model(recipe):
    member, _ = fit_member(TASK, POINTS[0].recipe.members[0], TRAIN)
    rows = Rows(member.predict_proba(TRAIN.inputs), TRAIN.grades, TRAIN.groups)
    meta = fit_classifier(recipe.learner, rows, 4, seed=0)
    assert skill(meta.predict_proba(member.predict_proba(TEST.inputs))) > 0.25


def test_rows_of_little_weight_have_little_say(recipe):
    inputs, grades = np.ones((200, 1)), np.repeat([0, 1], 100)
    model = recipe.learner.build().fit(inputs, grades, sample_weight=np.where(grades, 1, 0.1))
    assert model.predict_proba(inputs[:1])[0, 1] == pytest.approx(1 / 1.1, abs=0.03)


def test_a_run_says_which_feature_was_left_out(recipe):
    _, notes = fit_member(TASK, recipe, TRAIN)
    assert notes == ["the ordinal learners left out brittleness, which has no direction"]
