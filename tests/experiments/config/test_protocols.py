import numpy as np
import pytest

from experiments.config.grid import read_grid
from rockburst.cases.simulated import simulated_shifts
from rockburst.errors import UserError

SHIFTS = simulated_shifts(1500, cause=False)


@pytest.fixture
def grid(tmp_path):
    def grid(table, *arguments, inputs="energy,pulses"):
        table.to_csv(tmp_path / "shifts.csv", index=False)
        task = ["task=table", f"task.inputs=[{inputs}]", "task.target=bump", "task.grades=[0,1]"]
        path = f"data.path='{tmp_path / 'shifts.csv'}'"
        return read_grid([*task, "data=file", path, "learner=nb", *arguments])

    return grid


def test_a_table_with_dates_is_tested_forward_unasked_and_the_sweep_says_so(grid):
    found = grid(SHIFTS, "protocol.repeats=1", "protocol.gap=2")
    (point,) = found.points
    assert (point.params["protocol"], point.params["protocol.gap"], point.doubt) == (
        "time",
        "2",
        "",
    )
    assert any("ordered by the dates in 'date'" in notice for notice in found.notices)
    assert not any("not used: 'date'" in notice for notice in found.notices)


def test_without_dates_a_drift_is_a_doubt_that_choosing_a_protocol_settles(grid):
    undated = SHIFTS.drop(columns="date")
    found = grid(undated)
    assert found.points[0].protocol.name == "case" and found.points[0].doubt in found.notices
    forward, shuffled = grid(undated, "protocol=time,case").points
    assert (forward.protocol.name, shuffled.protocol.name) == ("time", "case")
    assert forward.doubt == shuffled.doubt == ""
    assert forward.dataset.cases.rows["energy"].tolist() == SHIFTS["energy"].tolist()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["protocol.repeats=3"], "protocol.repeats has no effect"),
        (["protocol.seed=1"], "protocol.seed has no effect"),
        (["protocol=case", "protocol.gap=1"], "protocol.gap has no effect"),
        (["protocol=case", "protocol.learning=true"], "protocol.learning has no effect"),
        (["protocol=case", "data.order=date"], "data.order has no effect"),
        (["protocol.local_cases=[5]"], "needs protocol=site"),
    ],
)
def test_a_setting_that_the_protocol_does_not_use_is_refused(grid, arguments, message):
    with pytest.raises(UserError, match=message):
        grid(SHIFTS[:100], *arguments)


def test_a_row_number_is_refused_unless_the_sweep_insists(grid):
    numbered = SHIFTS[:100].assign(shift=np.arange(100))
    with pytest.raises(UserError, match="'shift' only names or numbers the rows"):
        grid(numbered, inputs="energy,shift")
    (point,) = grid(numbered, "data.allow=[shift]", inputs="energy,shift").points
    assert "shift" in point.params["data.allow"]


def test_the_published_cases_have_no_order(published):
    with pytest.raises(UserError, match="in no order"):
        read_grid(["data=published", "protocol=time"])


def test_the_clean_split_is_refused_only_if_it_is_also_asked_to_normalise(points):
    (point,) = points("protocol=paper", "protocol.clean=true")
    assert point.protocol.clean
    with pytest.raises(UserError, match="samples inside the folds"):
        points("protocol=paper", "protocol.clean=true", "protocol.normalise=true")
