"""What the champion for the published cases must never say, on seeded random rows."""

import numpy as np
import pytest

from rockburst.store.loading import open_model
from rockburst.task.measurements import Measurements

ROWS = 400
LIGHT = 1
MISSING = pytest.mark.parametrize(
    "missing", [[], [2], [3], [2, 3]], ids=["all known", "no σt", "no Wet", "neither"]
)


@pytest.fixture(scope="module")
def model(published, new_workspace):
    """The model that `experiment=best` promotes."""
    with pytest.MonkeyPatch.context() as patch:
        workspace = new_workspace().enter(patch)
        workspace.sweep("experiment=best", base=["protocol.repeats=1", "workers=1"])
        return open_model("models:/rockburst@champion").model


def random_rows(rng, ratios):
    """Rows from weak to very strong rock, and with a Wet far beyond that of any case."""
    sigma_c, ratio, brittleness, wet = (
        np.exp(rng.uniform(*np.log(bounds), ROWS))
        for bounds in [(10, 500), ratios, (4, 80), (0.3, 60)]
    )
    return np.column_stack([ratio * sigma_c, sigma_c, sigma_c / brittleness, wet])


def answer(model, rows, missing):
    rows = rows.copy()
    rows[:, missing] = np.nan
    return model.answer(Measurements.exact(rows))


@MISSING
@pytest.mark.parametrize(
    "change",
    [[0, 1, 0, 0], [0, 1, 1, 0], [-1, 0, 0, 0], [0, 0, 0, -1]],
    ids=["more σc", "more σc and σt", "less σθ", "less Wet"],
)
def test_stronger_rock_or_a_lighter_load_is_never_worse(model, change, missing):
    rng = np.random.default_rng(0)
    rows = random_rows(rng, ratios=(0.04, 2))
    changed = rows * rng.uniform(1, 2, (ROWS, 1)) ** change
    before, after = answer(model, rows, missing), answer(model, changed, missing)
    assert np.all(after.probabilities.cumsum(1) >= before.probabilities.cumsum(1) - 1e-9)
    assert np.all(after.plan_for <= before.plan_for)
    assert set(before.plan_for) == {0, 1, 2, 3}


@MISSING
def test_well_below_every_known_burst_the_plan_is_at_most_light(model, missing):
    rows = random_rows(np.random.default_rng(0), ratios=(0.02, 0.08))
    worst = np.array([[80, 1000, 10, 100]])
    assert answer(model, np.vstack([rows, worst]), missing).plan_for.max() <= LIGHT


def test_every_published_burst_under_a_low_stress_is_still_planned_for(model):
    inputs, grades = model.training.inputs, model.training.grades
    low = (inputs[:, 0] / inputs[:, 1] < 0.15) & (grades > 0)
    assert low.any() and answer(model, inputs[low], []).plan_for.min() >= LIGHT
