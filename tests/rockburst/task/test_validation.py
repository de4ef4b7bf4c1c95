import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rockburst.errors import UserError
from rockburst.task.cells.numerals import estimate
from rockburst.task.definition import UNKNOWN_CATEGORY
from rockburst.task.loading import make_task, shipped_task
from rockburst.task.validation import measure, observed_grades, settle

ROCK = {"sigma_theta": [60], "sigma_c": [130]}


def measured(**columns):
    return measure(shipped_task(), pd.DataFrame(ROCK | columns))


@pytest.mark.parametrize("header", ["wet", "Wet", "wet ", "WET", "W_et", "EEI", "弹性能量指数"])
def test_another_spelling_of_an_input_is_that_input(header):
    assert measured(**{header: [9]}).values[0, 3] == 9


@pytest.mark.parametrize(
    "header",
    ["wte", "wett", "wet_lab", "wetValue", "Wet (lab)", "simga_t", "BTS (kPa)", "sigma_tt"],
)
def test_a_near_miss_is_an_error_and_never_a_missing_value(header):
    with pytest.raises(UserError, match="looks like"):
        measured(**{header: [9]})


def test_two_spellings_of_one_input_are_an_error():
    with pytest.raises(UserError, match="both mean wet"):
        measured(wet=[None], Wet=[9])


def test_unrelated_columns_pass():
    others = ["id", "chainage", "west", "weight", "sigma_1", "sigma_h", "stress_ratio", "rock"]
    assert np.isnan(measured(**dict.fromkeys(others, ("a",))).values[0, 2:]).all()
    assert measured(wet=[4], wet_source=["lab"]).values[0, 3] == 4


def test_cells_are_spelt_as_in_a_file():
    cells = ["110-140", "110～140", "125 ± 15", "125+/-12%", "125", 125]
    frame = pd.DataFrame(
        {"sigma_theta": 60, "sigma_c": cells, "wet": ["n/a", "-", "未测", None, "", pd.NA]}
    )
    read = measure(shipped_task(), frame)
    assert read.values[:, 1].tolist() == [125] * 6
    assert read.half_ranges[:, 1].tolist() == [15, 15, 0, 0, 0, 0]
    assert read.deviations[:, 1].tolist() == [0, 0, 15, 15, 0, 0]
    assert np.isnan(read.values[:, 3]).all()


@pytest.mark.parametrize(
    "cell", [True, "high", [4], {"a": 1}, np.inf, 0, 10**400, "1,000", "2-"], ids=range(9)
)
def test_bad_rows_are_listed(cell):
    frame = pd.DataFrame(
        {"sigma_theta": 60, "sigma_c": 130, "wet": pd.Series([4, cell], dtype=object)}
    )
    with pytest.raises(UserError, match=r"graded:\n  row 2, wet: "):
        measure(shipped_task(), frame)


def test_a_frame_of_cases_settles_kinds_and_categories():
    task = make_task({"name": "table", "inputs": ["rock", "zone", "tilt"], "grades": ["a", "b"]})
    cases = pd.DataFrame(
        {"rock": ["tuff", "gneiss"], "zone": pd.Categorical([2.0, 1.0]), "tilt": [0, -5]}
    )
    task = settle(task, cases)
    assert [each.categories for each in task.inputs] == [("gneiss", "tuff"), ("1", "2"), ()]
    rows = pd.DataFrame({"rock": ["Tuff ", "basalt"], "zone": [1, "2"], "tilt": ["-5--1", 0]})
    assert measure(task, rows).values.tolist() == [[1, 0, -3], [UNKNOWN_CATEGORY, 1, 0]]
    assert task.encode(cases).tolist() == measure(task, cases).values.tolist()


def test_observed_grades_may_be_blank():
    read = observed_grades(shipped_task(), ["Strong", None, "", np.nan, "轻微"])
    np.testing.assert_array_equal(read, [3, np.nan, np.nan, np.nan, 1])
    with pytest.raises(UserError, match="row 2, grade: 'bang'"):
        observed_grades(shipped_task(), ["none", "bang"])


@settings(max_examples=100, derandomize=True, deadline=None)
@given(
    st.integers(-9999, 9999), st.integers(0, 9999), st.sampled_from(["-", " - ", "~", " to ", "至"])
)
def test_a_range_of_any_two_numbers_is_read_back(low, width, between):
    middle, half, deviation = estimate(f"{low / 10}{between}{(low + width) / 10}")
    assert (middle - half, 2 * half, deviation) == pytest.approx(
        (low / 10, width / 10, 0), abs=1e-9
    )


def test_checking_a_request_imports_nothing_that_reads_files():
    code = "import sys, rockburst.task.validation; sys.exit('rockburst.tables' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
