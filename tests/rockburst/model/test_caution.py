import numpy as np
import pytest

from rockburst.errors import UserError
from rockburst.model.answer import Head
from rockburst.model.caution import COSTS, Caution, calibrate, cost_matrix
from rockburst.schema import STRONG

DEFAULTS = {"level": 0.9, "catch": 0.9, "cost": None}


def forecasts(count, seed, sharpness=1):
    """Probabilities, overconfident if `sharpness` is above 1, and the grades that came about."""
    rng = np.random.default_rng(seed)
    weights = np.exp(-((np.arange(4) - rng.uniform(-0.5, 3.5, (count, 1))) ** 2) / 1.5)
    truth = (np.log(weights) + rng.gumbel(size=weights.shape)).argmax(axis=1)
    weights **= sharpness
    return weights / weights.sum(axis=1, keepdims=True), truth


def answer(caution, probabilities):
    return Head(None, caution).decide(np.stack([probabilities, probabilities]))


@pytest.mark.parametrize("cost", [1.1, 4, 25, 1000])
def test_any_answer_is_in_order(cost):
    probabilities = np.vstack([np.random.default_rng(0).dirichlet([0.3] * 4, 2000), np.eye(4)])
    given = answer(Caution(cost, threshold=0.2), probabilities)
    assert np.all(
        np.diff([given.grade_low, given.grade, given.plan_for, given.grade_high], 1, 0) >= 0
    )


@pytest.mark.parametrize("cost", [1.1, 4, 25])
def test_too_low_costs_more_than_as_far_too_high(cost):
    matrix = cost_matrix(cost)
    below = np.tril_indices(4, -1)
    assert np.all(matrix[below] > matrix.T[below])
    assert (matrix[STRONG, STRONG - 1], matrix[0, 1], matrix.trace()) == (cost, 1, 0)


@pytest.mark.parametrize(
    ("probabilities", "cost", "plan"),
    [
        ([0.55, 0.45, 0, 0], 4, 1),
        ([0.65, 0.35, 0, 0], 4, 0),
        ([0, 0, 0.9, 0.1], 8, 2),
        ([0, 0, 0.9, 0.1], 10, 3),
        ([0.33, 0.32, 0.35, 0], 4, 2),  # Light would cost least, but is below the grade.
    ],
)
def test_the_plan_costs_least_and_is_never_below_the_grade(probabilities, cost, plan):
    assert Caution(cost, 0.1).plan_for(np.array([probabilities])) == [plan]


def test_a_higher_cost_never_lowers_a_plan():
    probabilities = np.random.default_rng(1).dirichlet([0.5] * 4, 500)
    plans = np.array([Caution(cost, 0.1).plan_for(probabilities) for cost in COSTS])
    assert np.diff(plans, axis=0).min() == 0
    assert plans[-1].mean() > plans[0].mean()


@pytest.mark.parametrize("sharpness", [1, 2])
@pytest.mark.parametrize(("level", "catch"), [(0.8, 0.7), (0.9, 0.9), (0.97, 0.9)])
def test_new_cases_are_covered_and_caught_as_often_as_asked(level, catch, sharpness):
    caution = calibrate(*forecasts(5000, 0, sharpness), level=level, catch=catch, cost=None)
    probabilities, truth = forecasts(20_000, 1, sharpness)
    given = answer(caution, probabilities)
    covered = (given.grade_low <= truth) & (truth <= given.grade_high)
    assert covered.mean() == pytest.approx(level, abs=0.02)
    assert np.mean(given.plan_for[truth == STRONG] == STRONG) == pytest.approx(catch, abs=0.03)


def test_few_strong_bursts_to_learn_from_do_not_lower_the_share_caught():
    probabilities, truth = forecasts(4000, 0)
    cautions = [calibrate(*forecasts(80, seed), **DEFAULTS) for seed in range(1, 60)]
    assert np.mean([c.plan_for(probabilities[truth == STRONG]) == STRONG for c in cautions]) >= 0.9


def test_a_given_cost_is_kept():
    assert calibrate(*forecasts(100, 0), **DEFAULTS | {"cost": 4}).cost == 4


@pytest.mark.parametrize("strong", [0, 8])
def test_too_few_strong_bursts_to_choose_from_get_the_highest_cost(strong):
    probabilities, truth = forecasts(100, 0)
    truth = np.where(np.arange(100) < strong, STRONG, np.minimum(truth, 2))
    probabilities[:strong] = [0, 0, 0, 1]
    assert calibrate(probabilities, truth, **DEFAULTS).cost == pytest.approx(60)


def test_a_rule_that_is_often_one_grade_off_gets_its_neighbours_as_range():
    certain = np.eye(4)[[1] * 30]
    caution = calibrate(certain, np.array([0, 1, 2] * 10), **DEFAULTS)
    given = answer(caution, np.eye(4))
    assert (list(given.grade_low), list(given.grade_high)) == ([0, 0, 1, 2], [1, 2, 3, 3])


def test_a_level_that_the_cases_cannot_support_is_refused():
    calibrate(*forecasts(99, 0), **DEFAULTS | {"level": 0.99})
    with pytest.raises(UserError, match="at least 99 cases"):
        calibrate(*forecasts(98, 0), **DEFAULTS | {"level": 0.99})
