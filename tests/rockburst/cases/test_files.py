import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from experiments.config.datasets import Datasets
from rockburst.cases.frames import load_cases, read_cases
from rockburst.errors import UserError
from rockburst.task.loading import shipped_task
from rockburst.task.shipped import shipped

HEADER = "σθ,σc,σt,Wet,grade\n"


def test_the_published_csv_files_read_as_they_are(published):
    cases = read_cases(Path(os.environ["ROCKBURST_DATA"], "zhou2016.csv"))
    expected = published.rows[published.columns][:246].drop_duplicates()
    np.testing.assert_allclose(cases[published.columns], expected)


def test_the_loaded_cases_are_a_sweeps_and_survive_a_file(published, tmp_path):
    swept = Datasets().load(shipped("data", "published"), shipped_task()).cases.distinct
    cases = load_cases()
    pd.testing.assert_frame_equal(cases, swept[list(cases)])
    cases.to_csv(tmp_path / "cases.csv", index=False)
    pd.testing.assert_frame_equal(read_cases(tmp_path / "cases.csv"), cases)


def test_a_row_without_a_grade_is_left_out_and_one_without_wet_is_kept(write, caplog):
    cases = read_cases(write(f"{HEADER}60,130,7,4,None\n61,130,7,,light\n62,130,7,4,\n"))
    np.testing.assert_equal(cases[["wet", "grade"]].to_numpy(), [[4, 0], [np.nan, 1]])
    assert "left out: row 4" in caplog.text
    assert "No wet, so it is filled in from the training cases: row 3" in caplog.text


def test_a_wrong_row_stops_the_reading(write):
    with pytest.raises(UserError, match=r"row 3, sigma_c.*-1 is not above zero"):
        read_cases(write(f"{HEADER}60,130,7,4,none\n60,-1,7,4,light\n"))


def test_an_added_input_must_be_in_the_file(write):
    with pytest.raises(UserError, match="no column for depth"):
        read_cases(write(f"{HEADER}60,130,7,4,none\n"), {"defaults": ["design"], "extra": "depth"})


def test_a_category_that_the_task_does_not_list_is_wrong(write):
    rock = {"kind": "category", "categories": ["granite", "marble"]}
    task = {"inputs": {"rock": rock}, "grades": ["calm", "burst"]}
    with pytest.raises(UserError, match="row 3, rock: none of granite, marble"):
        read_cases(write("rock,grade\nGranite,calm\nbasalt,burst\n"), task)


@pytest.mark.parametrize(
    ("sites", "cause"),
    [
        ("A,,,B,,", "only on the first of its rows"),
        ("A,B,,C,D,E", "only on the first of its rows"),
        ("A,A,,,,", "blank in 4 of 6 rows"),
    ],
)
def test_a_site_column_that_is_not_filled_in_is_refused(write, sites, cause):
    rows = [f"{site},{50 + n},{90 + 9 * n},7,4,light" for n, site in enumerate(sites.split(","))]
    with pytest.raises(UserError, match=cause):
        read_cases(write(f"site,{HEADER}" + "\n".join(rows)))


@pytest.mark.parametrize(
    ("scale", "grades"), [("roman-none-first", [0, 2]), ("roman-light-first", [1, 3])]
)
def test_a_sweep_reads_a_file_in_the_encoding_and_scale_that_it_is_told(tmp_path, scale, grades):
    path = tmp_path / "岩爆.csv"
    path.write_text("σθ,抗压强度,σt,Wet,岩爆等级\n60,130,7,4,I\n70,90,6,5,III\n", encoding="gbk")
    data = shipped("data", "file") | {"path": str(path), "encoding": "gbk", "grades": scale}
    assert Datasets().load(data, shipped_task()).cases.rows["grade"].tolist() == grades


def test_the_setting_for_unreadable_cells_is_named_and_then_lets_the_file_be_read(write, caplog):
    path = write("FC,GC,y\n4.5,30,no\n< 5,41,yes\n*,*,no\n2.5,5.9a,yes\n9,12,no\n")
    task = {"inputs": ["FC", "GC"], "target": "y", "grades": ["no", "yes"]}
    with pytest.raises(UserError, match=r"data\.unreadable=missing"):
        read_cases(path, task)
    cases = read_cases(path, task, unreadable="missing")
    np.testing.assert_array_equal(cases["FC"], [4.5, np.nan, 2.5, 9])
    assert "No input, so left out: row 4." in caplog.text
