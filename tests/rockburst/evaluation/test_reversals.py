import numpy as np
import pytest

from rockburst.evaluation.reversals import GRID, reversal_scores
from rockburst.model.answer import Head
from rockburst.model.caution import Caution

SIGMA_THETA, SIGMA_C, SIGMA_T, WET = GRID.T
RATIO = SIGMA_THETA / SIGMA_C
HEAD = Head(None, Caution(cost=20, threshold=0.1))


def answer(p_strong):
    """Of a model that knows only light and strong bursts. It plans for strong from about 0.14."""
    probabilities = np.outer(1 - p_strong, [0, 1, 0, 0]) + np.outer(p_strong, [0, 0, 0, 1])
    return HEAD.decide(np.stack([probabilities, probabilities]))


def test_a_rising_model_has_no_reversal():
    assert reversal_scores(answer(RATIO * WET / 10)) == {"reversal": 0, "plan_reversal": 0}


def test_the_strengths_may_act_in_any_direction():
    p_strong = np.where(SIGMA_C == 110, 0.9, 0.0) * (SIGMA_C / SIGMA_T < 20)
    assert reversal_scores(answer(p_strong)) == {"reversal": 0, "plan_reversal": 0}


@pytest.mark.parametrize("rising", [RATIO, WET])
def test_a_slow_decline_counts_in_full(rising):
    p_strong = np.interp(rising, [rising.min(), rising.max()], [0.5, 0])
    assert reversal_scores(answer(p_strong)) == pytest.approx({"reversal": 1, "plan_reversal": 0.5})


def test_a_dip_counts_although_the_model_recovers():
    scores = reversal_scores(answer(np.where(WET == 5, 0.05, 0.45)))
    assert scores == pytest.approx({"reversal": 0.8, "plan_reversal": 0.4})


def test_a_flicker_at_the_threshold_is_a_small_step():
    flickering = answer(np.where(WET == 5, 0.13, 0.15))
    assert set(flickering.plan_for) == {1, 3}
    assert reversal_scores(flickering)["plan_reversal"] == pytest.approx(0.02)


def test_a_fall_that_leaves_the_plan_alone_is_no_reversal_of_the_plan():
    scores = reversal_scores(answer(np.where(WET == 5, 0.5, 0.9)))
    assert scores == pytest.approx({"reversal": 0.8, "plan_reversal": 0})
