from pathlib import Path

import numpy as np
import pytest

from rockburst.learning.imputer import Imputer
from rockburst.store.storage import load
from rockburst.task.loading import make_task
from rockburst.task.measurements import Measurements

DRAWS = 20_000


@pytest.fixture(scope="module")
def model(champion):
    return load(Path(champion))


@pytest.mark.parametrize(
    ("half_ranges", "deviations"),
    [
        ([40, 0, 0, 0], [0, 0, 0, 0]),
        ([0, 0, 0, 0], [25, 15, 0, 0]),
        ([30, 0, 2, 0], [0, 20, 0, 1]),
    ],
)
def test_an_uncertain_answer_is_that_of_brute_force_sampling(model, half_ranges, deviations):
    rng, centre = np.random.default_rng(0), np.array([60.0, 125, 7, 4.5])
    drawn = centre + rng.uniform(-1, 1, (DRAWS, 4)) * half_ranges
    drawn += rng.normal(size=(DRAWS, 4)) * deviations
    expected = model.probabilities(Measurements.exact(drawn)).mean(axis=0)
    measured = Measurements(
        *(np.array([each], float) for each in (centre, half_ranges, deviations))
    )
    assert model.probabilities(measured)[0] == pytest.approx(expected, abs=0.01)
    assert np.abs(model.probabilities(Measurements.exact(centre[None])) - expected).max() > 0.015


def test_a_missing_input_follows_from_those_that_are_known():
    task, rng = (
        make_task({"name": "t", "grades": [0, 1], "inputs": [*"xy"]}),
        np.random.default_rng(0),
    )
    x = rng.normal(size=DRAWS)
    imputer = Imputer.of(task, np.c_[x, 2 * x + rng.normal(0, 0.5, DRAWS)])
    moments = imputer.average(
        lambda rows: np.c_[rows[:, 1], rows[:, 1] ** 2], Measurements.exact(np.array([[1, np.nan]]))
    )
    assert moments[0] == pytest.approx([2, 4.25], abs=0.05)


def test_twenty_doubtful_inputs_take_no_more_than_64_versions():
    task = make_task({"name": "t", "grades": [0, 1], "inputs": [f"x{n}" for n in range(20)]})
    imputer, asked = Imputer.of(task, np.random.default_rng(0).normal(size=(99, 20))), []
    values = np.where(np.arange(20) < 10, np.nan, 0.0)[None]

    def predict(rows):
        asked.append(rows)
        return rows[:, :2]

    for _ in range(2):
        imputer.average(predict, Measurements(values, 1 + 0 * values, np.zeros_like(values)))
    assert asked[0].shape == (64, 20) and np.array_equal(*asked) and np.ptp(asked[0], axis=0).all()


@pytest.mark.parametrize("lacking", [[2], [3], [2, 3]])
def test_more_stress_is_never_safer_by_way_of_a_missing_input(model, lacking):
    rows = np.c_[np.geomspace(5, 250, 200), np.tile([120, 7, 4], (200, 1))]
    rows[:, lacking] = np.nan
    at_most = model.probabilities(Measurements.exact(rows)).cumsum(axis=1)
    assert np.diff(at_most, axis=0).max() < 1e-12
