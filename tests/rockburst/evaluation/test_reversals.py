import numpy as np
import pytest

from rockburst.evaluation.reversals import ProbeRows
from rockburst.model.caution import Caution
from rockburst.task.loading import make_task, shipped_task

TRAINING = np.linspace([30, 60, 4, 2], [60, 180, 9, 8], 50)
PROBES = ProbeRows.of(shipped_task(), TRAINING)
NO_WET = np.isnan(PROBES.inputs[:, 3])
SIGMA_THETA, SIGMA_C, SIGMA_T, WET = np.nan_to_num(PROBES.inputs, nan=4).T
RATIO = SIGMA_THETA / SIGMA_C
CAUTION = Caution(risk=0.14, calibration=np.eye(4), threshold=0.1)


def answer(p_strong):
    """Of a model that knows only light and strong bursts. It plans for strong above 0.14."""
    probabilities = np.outer(1 - p_strong, [0, 1, 0, 0]) + np.outer(p_strong, [0, 0, 0, 1])
    return CAUTION.answer(probabilities)


def test_a_rising_model_has_no_reversal():
    assert PROBES.scores(answer(RATIO * WET / 10)) == {"reversal": 0, "plan_reversal": 0}


@pytest.mark.parametrize("rows", [NO_WET, ~NO_WET], ids=["without Wet", "with Wet"])
def test_calling_stronger_rock_worse_is_a_reversal(rows):
    scores = PROBES.scores(answer(np.where(rows & (SIGMA_C > 120), 0.5, 0)))
    assert scores == pytest.approx({"reversal": 1, "plan_reversal": 0.5})


def test_stronger_rock_under_the_same_stress_ratio_may_be_worse():
    assert PROBES.scores(answer(SIGMA_THETA / 200)) == {"reversal": 0, "plan_reversal": 0}


def test_no_probe_is_a_row_that_the_model_would_refuse():
    weak_and_strong = np.linspace([5, 8, 0.5, 2], [90, 300, 25, 8], 50)
    _, sigma_c, sigma_t, _ = ProbeRows.of(shipped_task(), weak_and_strong).inputs.T
    assert not np.any(sigma_t >= sigma_c)


@pytest.mark.parametrize("rising", [RATIO, WET])
def test_a_slow_decline_counts_in_full(rising):
    p_strong = np.interp(rising, [rising.min(), rising.max()], [0.5, 0])
    assert PROBES.scores(answer(p_strong)) == pytest.approx({"reversal": 1, "plan_reversal": 0.5})


def test_a_dip_counts_although_the_model_recovers():
    scores = PROBES.scores(answer(np.where(WET == 5, 0.05, 0.45)))
    assert scores == pytest.approx({"reversal": 0.8, "plan_reversal": 0.4})


def test_a_flicker_at_the_threshold_is_a_small_step():
    flickering = answer(np.where(WET == 5, 0.13, 0.15))
    assert set(flickering.plan_for) == {1, 3}
    assert PROBES.scores(flickering)["plan_reversal"] == pytest.approx(0.02)


def test_a_fall_that_leaves_the_plan_alone_is_no_reversal_of_the_plan():
    scores = PROBES.scores(answer(np.where(WET == 5, 0.5, 0.9)))
    assert scores == pytest.approx({"reversal": 0.8, "plan_reversal": 0})


def test_a_task_with_no_probes_of_its_own_is_probed_along_each_rising_input():
    task = make_task(
        {"name": "t", "grades": [*"abcd"], "inputs": {"x": {"rising": True}, "y": None}}
    )
    probes = ProbeRows.of(task, np.random.default_rng(0).uniform(size=(200, 2)))
    x, y = probes.inputs.T
    assert probes.scores(answer(1 - y))["reversal"] == 0
    assert probes.scores(answer(1 - x))["reversal"] == pytest.approx(1.8, abs=0.15)
