from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from rockburst.cases.files import read_case_file
from rockburst.cases.neighbours import neighbours_are_alike
from rockburst.cases.simulated import simulated_shifts
from rockburst.cases.table import assemble
from rockburst.errors import UserError
from rockburst.evaluation.protocols import doubt, protocol_name
from rockburst.tables.options import ReadOptions
from rockburst.task.loading import make_task

TASK = make_task({"name": "table", "inputs": ["energy"], "target": "bump", "grades": [0, 1]})
SHIFTS = simulated_shifts(60).assign(energy=np.arange(60) / 8)
"""Their energy tells their order."""
BARE = SHIFTS[["energy", "bump"]]


@pytest.fixture
def read(tmp_path):
    def read(table, order=None):
        table.to_csv(tmp_path / "shifts.csv", index=False)
        file = read_case_file(tmp_path / "shifts.csv", TASK, ReadOptions(), order)
        return assemble("shifts.csv", file.task, file.rows, file.order)

    return read


@pytest.mark.parametrize(
    "columns",
    [
        {"when": SHIFTS["date"]},
        {"when": SHIFTS["date"].dt.strftime("%d/%m/%Y %H:%M")},
        {"when": SHIFTS["date"].dt.strftime("%d %b %Y %H:%M")},
        {"when": SHIFTS["date"].dt.strftime("%B %d, %Y %H:%M")},
        {"Date": 45658 + np.arange(60)},  # as a spreadsheet counts days
        {"日期": SHIFTS["date"].dt.strftime("%Y年%m月%d日 %H:%M")},
        {"begun": SHIFTS["date"], "ended": SHIFTS["date"] + pd.Timedelta(hours=7)},
        {"Chainage": [f"K{metres // 1000}+{metres % 1000:03}" for metres in range(700, 1300, 10)]},
    ],
    ids=" ".join,
)
def test_dates_or_chainages_put_shuffled_rows_in_order_and_make_the_test_forward(read, columns):
    cases = read(BARE.assign(**columns).sample(frac=1, random_state=0))
    assert protocol_name(cases, "site") == "time"
    assert cases.in_order.rows["energy"].tolist() == SHIFTS["energy"].tolist()


def test_stretches_that_join_up_are_chainages_whatever_their_headers(read):
    cases = read(BARE.assign(ring_a=np.arange(60) * 1.5, ring_b=np.arange(1, 61) * 1.5))
    assert cases.order.header == "ring_a"


def test_each_tube_has_its_own_order_and_may_be_driven_towards_lower_chainages(read):
    metres = np.r_[100:400:10, 690:390:-10]
    cases = read(BARE.assign(Tube=np.repeat(["left", "right"], 30), Chainage=metres)).in_order
    assert cases.rows["energy"].tolist() == SHIFTS["energy"].tolist()
    assert cases.rows["order_step"].tolist() == [*range(30), *range(30)]
    assert (cases.rows.groupby("site")["order_drive"].nunique() == 1).all()


def test_a_named_column_of_numbers_rises_even_if_the_latest_row_is_listed_first(read):
    table = BARE.assign(shift=np.arange(60) + 8)[::-1]
    assert read(table).order is None
    assert read(table, "shift").in_order.rows["energy"].is_monotonic_increasing
    with pytest.raises(UserError, match="'shfit', which is no header"):
        read(table, "shfit")


def test_sites_outrank_an_order_and_one_date_for_all_rows_is_none(read):
    assert protocol_name(read(SHIFTS.assign(site=np.arange(60) // 6)), "site") == "site"
    assert protocol_name(read(SHIFTS), "case") == "case"
    assert protocol_name(read(BARE.assign(printed="2026-03-01")), "site") == "case"


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"when": SHIFTS["date"].mask(SHIFTS.index == 4)}, "can be read in row 6"),
        (
            {"when": [f"{1 + n % 12}/{1 + n // 12}/2025" for n in range(60)]},
            "day or with its month",
        ),
        ({"Date": [f"week {n}" for n in range(60)]}, "no date, chainage or number"),
        ({"dug": SHIFTS["date"], "tested": SHIFTS["date"].to_numpy()[::-1]}, "Choose one"),
    ],
)
def test_an_order_that_is_in_doubt_stops_a_forward_test_and_no_other(read, columns, message):
    cases = read(BARE.assign(**columns))
    assert len(cases.distinct) == 60
    with pytest.raises(UserError, match=message):
        _ = cases.in_order


def test_equal_shifts_all_count_in_a_forward_test(read):
    cases = read(SHIFTS.assign(energy=np.arange(60) % 3))
    with_repeats = replace(cases, rows=cases.rows.assign(repeat=cases.rows.index >= 6))
    assert len(cases.distinct) == len(with_repeats.in_order.distinct) == 60


def test_a_drift_with_no_dates_casts_doubt_on_a_shuffled_test_until_one_is_chosen(read):
    shifts = simulated_shifts(3000, cause=False)[["energy", "bump"]]
    cases = read(shifts.assign(energy=np.random.default_rng(0).random(3000)))
    assert "protocol=time" in doubt(cases, "site") and "protocol=case" in doubt(cases, "site")
    assert doubt(cases, "case") == doubt(cases, "time") == ""


@pytest.mark.parametrize("shares", [(0.5, 0.5), (0.99, 0.01), (0.2, 0.3, 0.3, 0.2)])
def test_rows_in_random_order_or_sorted_by_grade_are_not_alike(shares):
    rng = np.random.default_rng(0)
    tables = [rng.choice(len(shares), size, p=shares) for size in [30, 300, 3000] * 30]
    assert sum(map(neighbours_are_alike, tables)) <= 1
    assert not any(neighbours_are_alike(np.sort(grades)[::-1]) for grades in tables)
