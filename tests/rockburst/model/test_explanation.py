import numpy as np
import pandas as pd
import pytest

from rockburst.model import explanation
from rockburst.model.sensitivity import advice, load_input, moved, turning_points
from rockburst.store.loading import open_model
from rockburst.task.measurements import Measurements
from rockburst.task.validation import measure


@pytest.fixture(scope="module")
def model(champion):
    return open_model(champion).model


def rocks(model, *rows):
    return measure(model.reading, pd.DataFrame(rows, columns=list(model.task.input_names)))


@pytest.mark.parametrize("exact_up_to", [5, 2])
def test_contributions_add_up_to_the_answer(model, monkeypatch, exact_up_to):
    monkeypatch.setattr(explanation, "EXACT_INPUTS", exact_up_to)
    rows = rocks(model, (90, 120, 7, 6), ("20-30", "150 ± 10", None, None))
    typical, added = explanation.contributions(model, rows.values)
    middles = model.probabilities(Measurements.exact(rows.values))
    assert typical + added.sum(axis=1) == pytest.approx(middles)
    assert added[1, 2:] == pytest.approx(0)  # Not measuring an input makes no rock safer.


def test_only_an_input_that_is_not_typical_adds_anything(model):
    row = explanation.typical(model, mildest=True) * [2, 1, 1, 1]
    _, added = explanation.contributions(model, row[None])
    assert added[0, 0, 0] < -0.02 and added[0, 1:] == pytest.approx(0)


def test_a_training_case_is_nearest_to_itself(model):
    nearest = explanation.nearest_cases(model, model.training.inputs[[5, 40]])
    assert nearest[:, 0].tolist() == [5, 40]


def test_the_input_in_most_doubt_is_the_one_to_measure(model):
    rows = rocks(model, ("5-150", 120, 7, "3.9-4"), ("59-60", 120, 7, "1-9"), (60, 120, 7, 4))
    stress, energy, exact = advice(model, rows)
    assert (stress.name, energy.name) == ("sigma_theta", "wet")
    assert stress.doubtful and not exact.doubtful and np.ptp(stress.plans) > 0


@pytest.mark.parametrize("stress", [25, "25 ± 8"])
def test_the_plan_changes_at_its_turning_point_and_not_before(model, stress):
    row, load = rocks(model, (stress, 130, 7, 4)), load_input(model)
    ((_, turn),), ((_, plan),) = turning_points(model, row, load)
    rows = moved(model, row[[0, 0, 0]], load, np.array([25, 0.99 * turn, turn]))
    plans = model.answer(rows).plan_for
    assert model.answer(row).plan_for == plans[0] == plans[1] < plans[2] == plan
