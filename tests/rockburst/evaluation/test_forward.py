from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import TimeSeriesSplit

from experiments.config.grid import read_grid
from rockburst.cases.order import Order
from rockburst.cases.simulated import simulated_rows
from rockburst.cases.table import assemble
from rockburst.errors import UserError
from rockburst.evaluation.fits import Search
from rockburst.evaluation.forward import ForwardProtocol
from rockburst.evaluation.protocols import check, make_splits
from rockburst.evaluation.recent import recent_frequencies
from rockburst.evaluation.scoring import Evaluation
from rockburst.evaluation.splits import Folds
from rockburst.learning.scores import rps
from rockburst.model.answer import GRADED
from rockburst.task.loading import shipped_task


def cases_in_order(count, values=None, drives=None):
    order = Order.of_file(count)
    if values is not None:
        order = replace(order, values=values, drives=order.drives if drives is None else drives)
    return assemble("own", shipped_task(), simulated_rows(count, seed=0), order).in_order


def split_of(cases, **settings):
    (split,) = make_splits(cases, ForwardProtocol(**settings))
    return split


def recipe_of(*arguments):
    (point,) = read_grid(["data=simulated", *arguments]).points
    return point.recipe


def evaluate(recipe, split):
    """With a cache of its own, in which a leak that a job's key overlooks cannot hide."""
    results = {}

    def compute(job):
        if job.key not in results:
            results[job.key] = job(compute)
        return results[job.key]

    return compute(Evaluation(recipe, [split]))


@pytest.mark.parametrize(("count", "folds", "gap"), [(100, 5, 0), (203, 3, 7), (289, 5, 40)])
def test_the_folds_and_their_training_rows_are_scikit_learns(count, folds, gap):
    split = split_of(cases_in_order(count), folds=folds, gap=gap)
    expected = TimeSeriesSplit(folds, gap=gap).split(np.arange(count))
    for fold, (training, tested) in zip(split.tests, expected, strict=True):
        assert np.flatnonzero(split.training(Folds([fold]))).tolist() == training.tolist()
        assert np.flatnonzero(split.folds == fold).tolist() == tested.tolist()


@pytest.mark.parametrize("seed", range(8))
def test_every_fit_precedes_what_it_predicts_along_each_drive_even_with_ties(seed):
    rng = np.random.default_rng(seed)
    drives = rng.choice(np.array(["left", "right", "adit"], object), 300, p=[0.6, 0.39, 0.01])
    gap = seed % 4
    split = split_of(cases_in_order(300, rng.integers(120, size=300), drives), gap=gap)
    assert len(split.tests) == 5 and len(split.inner_folds(Folds(split.tests[:1]))) == 2
    for fold in split.inner_folds(Folds()):
        for drive in ("left", "right"):
            own = split.drives == drive
            trained = split.steps[own & split.training(Folds([fold]))]
            predicted = split.steps[own & (split.folds == fold)]
            assert predicted.min() > trained.max()
            assert fold not in split.tests or predicted.min() - len(trained) >= gap


@pytest.mark.parametrize(
    ("arguments", "learning"),
    [
        (["fusion=vote_equal"], False),
        (["fusion=greedy", "sampler=smote"], False),
        (["fusion=stack_lr", "sampler=random_under"], False),
        (["fusion=vote_f1", "tuning=random", "tuning.trials=3"], False),
        (["learner=dt", "tuning=tpe", "tuning.trials=2", "tuning.folds=2"], False),
        (["learner=svm"], False),
        (["learner=nb"], True),
    ],
    ids=str,
)
def test_changing_later_rows_changes_no_earlier_answer(arguments, learning):
    gap, recipe = 4, recipe_of("learner=[nb,dt]", *arguments)
    split = split_of(cases_in_order(200), folds=3, gap=gap, learning=learning)
    rows, position = split.rows, np.arange(200)
    inputs = rows.inputs.copy()
    inputs[::7, 2] = np.nan  # so that imputing is tested too
    # Row 100 begins a fold, and a model that learns must not see past the gap within one either.
    last = 120 if learning else 100
    later = replace(
        rows,
        inputs=np.where(position[:, None] > last, inputs * [3, 2, 0.5, 4], inputs),
        grades=np.where(position >= last - gap, 3 - rows.grades, rows.grades),
    )
    before, after = (
        evaluate(recipe, replace(split, rows=each)).predictions
        for each in (replace(rows, inputs=inputs), later)
    )
    answers, earlier = [*split.task.probability_names, *GRADED], position[50:] <= last
    pd.testing.assert_frame_equal(before[earlier][answers], after[earlier][answers], atol=1e-12)
    assert not before[~earlier][answers].equals(after[~earlier][answers])


def test_a_search_scores_no_trial_on_the_gap_before_its_test():
    split = split_of(cases_in_order(200), folds=3, gap=10)
    grades = split.rows.grades.copy()
    grades[90:100] = 3 - grades[90:100]
    (member,) = recipe_of("learner=dt", "tuning=random", "tuning.trials=2").members

    def compute(job):
        return job(compute)

    before, after = (
        compute(Search(member, each, Folds([split.folds[100]])))[1]
        for each in (split, replace(split, rows=replace(split.rows, grades=grades)))
    )
    assert len(before) == 2 and before == after


def test_the_baseline_knows_no_grade_of_its_own_row_its_gap_or_another_drive():
    drives = np.repeat(np.array(["left", "right"], object), 100)
    split = split_of(cases_in_order(200, np.arange(200), drives), gap=3)
    grades = split.rows.grades.copy()
    grades[57:100] = 3 - grades[57:100]
    changed = replace(split, rows=replace(split.rows, grades=grades))
    differs = (split.baseline() != changed.baseline()).any(axis=1)
    assert np.flatnonzero(differs)[[0, -1]].tolist() == [61, 99]


@pytest.mark.parametrize("rates", [(0.2, 0.2), (0.6, 0.05)])
def test_the_baseline_follows_a_rate_that_changes_and_one_that_does_not(rates):
    chance = np.repeat(rates, 1000)
    grades = (np.random.default_rng(0).random(2000) < chance).astype(int)
    best = rps(grades, np.column_stack([1 - chance, chance])).mean()
    assert rps(grades, recent_frequencies(grades, np.arange(2000), 2)).mean() < best + 0.01


def test_a_member_is_fitted_once_for_each_fold_whatever_the_fusion():
    split = split_of(cases_in_order(200))
    recipes = [recipe_of("learner=[nb,dt]", f"fusion={name}") for name in ("greedy", "stack_lr")]
    keys = {fit.key for recipe in recipes for fit in Evaluation(recipe, [split]).fits()}
    assert len(keys) == 2 * (2 + 5 + 1)  # the warm-up, the tests and the served model


def test_a_model_that_learns_as_rows_arrive_follows_a_change_that_its_inputs_do_not_show():
    split = split_of(cases_in_order(400), folds=3, learning=True)
    grades = split.rows.grades.copy()
    grades[300:] = np.minimum(grades[300:] + 2, 3)
    changed = replace(split, rows=replace(split.rows, grades=grades))
    metrics = evaluate(recipe_of("learner=lda"), changed).metrics
    assert metrics["rps"] < metrics["rps_without_learning"] - 0.02


def test_a_gap_that_leaves_nothing_to_train_on_is_refused():
    with pytest.raises(UserError, match=r"Lower protocol\.folds or protocol\.gap"):
        check(cases_in_order(120), ForwardProtocol(gap=19))
