import numpy as np
import pytest

from rockburst.errors import UserError
from rockburst.learning.cumulative import CumulativeLink
from rockburst.task.loading import make_task, shipped_task

TASK = shipped_task()


def chance_of_a_burst(lowest_burst, ratio, features=("stress_ratio", "wet")):
    """After cases that burst from this stress ratio up, wherever their Wet is high."""
    rng = np.random.default_rng(0)
    ratios, wet = np.geomspace(0.02, 1, 300), rng.lognormal(1.3, 0.5, 300)
    inputs = np.column_stack([100 * ratios, np.full(300, 100), np.full(300, 5), wet])
    model = CumulativeLink(task=TASK, features=features)
    model.fit(TASK.features(inputs, features), (ratios >= lowest_burst) & (wet > 3))
    asked = np.array([[100 * ratio, 100, 5, 30]])
    return model.predict_proba(TASK.features(asked, features))[0, 1]


@pytest.mark.parametrize("features", [("stress_ratio", "wet"), TASK.input_names])
def test_below_the_onset_no_stored_energy_makes_a_burst_likely(features):
    assert chance_of_a_burst(0.1, 0.08, features) < 0.15
    assert chance_of_a_burst(0.1, 0.12, features) > 0.8


def test_cases_that_burst_under_a_lower_load_lower_the_onset():
    assert chance_of_a_burst(0.04, 0.05) > 0.8


def test_quiet_cases_do_not_raise_the_onset():
    assert chance_of_a_burst(0.3, 0.2) > 0.5


@pytest.mark.parametrize(
    ("traits", "message"),
    [
        ({"rising": True, "falling": True}, "x cannot be both rising and falling"),
        ({"onset": 1}, "x can have an onset only above 0, and if it is rising"),
        ({"rising": True, "onset": 0}, "x can have an onset only above 0"),
    ],
)
def test_a_task_that_contradicts_itself_is_refused(traits, message):
    with pytest.raises(UserError, match=message):
        make_task({"name": "t", "grades": [0, 1], "inputs": {"x": traits}})
