import numpy as np
import pytest

from rockburst.errors import UserError
from rockburst.model.caution import Caution, calibrate

DEFAULTS = {"level": 0.9, "risk": 0.2}
AT_ITS_WORD = Caution(0.2, np.eye(4), threshold=0.2)


def forecasts(count, seed, sharpness=1, levels=4):
    """Probabilities, overconfident if `sharpness` is above 1, and the grades that came about."""
    rng = np.random.default_rng(seed)
    logits = -((np.arange(levels) - rng.uniform(-0.5, levels - 0.5, (count, 1))) ** 2) / 1.5
    truth = (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)
    weights = np.exp(sharpness * (logits - logits.max(axis=1, keepdims=True)))
    return weights / weights.sum(axis=1, keepdims=True), truth


@pytest.mark.parametrize("levels", [2, 4, 10])
def test_any_answer_is_in_order_and_a_lower_risk_never_lowers_a_plan(levels):
    asked = np.vstack([np.random.default_rng(0).dirichlet([0.3] * levels, 2000), np.eye(levels)])
    caution = calibrate(*forecasts(300, 0, 3, levels), **DEFAULTS)
    answers = [caution.answer(asked, risk) for risk in (0.9, 0.5, 0.2, 0.1, 0.01)]
    for given in answers:
        assert (
            np.diff([given.grade_low, given.grade, given.plan_for, given.grade_high], 1, 0).min()
            >= 0
        )
    assert np.diff([given.plan_for for given in answers], axis=0).min() == 0


@pytest.mark.parametrize(
    ("probabilities", "plan"),
    [
        ([0.8, 0.2, 0, 0], 0),
        ([0.79, 0.21, 0, 0], 1),
        ([0, 0.7, 0.15, 0.15], 2),
        ([0, 0.7, 0.05, 0.25], 3),
    ],
)
def test_the_plan_is_the_lowest_grade_that_is_seldom_enough_exceeded(probabilities, plan):
    assert AT_ITS_WORD.answer(np.array([probabilities])).plan_for == [plan]


def test_the_plan_is_never_below_the_most_likely_grade():
    assert AT_ITS_WORD.answer(np.array([[0.33, 0.32, 0.35, 0]]), risk=0.9).plan_for == [2]


@pytest.mark.parametrize("sharpness", [1, 2, 5, 1000])
@pytest.mark.parametrize(("level", "risk"), [(0.8, 0.3), (0.9, 0.2), (0.97, 0.1)])
def test_each_plan_and_the_range_hold_as_often_as_asked(level, risk, sharpness):
    caution = calibrate(*forecasts(5000, 0, sharpness), level=level, risk=risk)
    probabilities, truth = forecasts(20_000, 1, sharpness)
    given = caution.answer(probabilities)
    covered = np.mean((given.grade_low <= truth) & (truth <= given.grade_high))
    assert level - 0.02 < covered < level + (0.02 if sharpness < 1000 else 0.15)
    for plan in np.unique(given.plan_for):
        assert np.mean(truth[given.plan_for == plan] > plan) <= risk + 0.01


def test_a_model_that_is_not_too_sure_is_taken_at_its_word():
    assert np.array_equal(calibrate(*forecasts(2000, 0, 0.8), **DEFAULTS).calibration, np.eye(4))


def test_a_level_that_the_cases_cannot_support_is_refused():
    calibrate(*forecasts(99, 0), **DEFAULTS | {"level": 0.99})
    with pytest.raises(UserError, match="at least 99 cases"):
        calibrate(*forecasts(98, 0), **DEFAULTS | {"level": 0.99})
