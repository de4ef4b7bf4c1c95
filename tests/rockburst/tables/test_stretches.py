import pandas as pd
import pytest

from rockburst.errors import UserError
from rockburst.tables.dates import read_dates
from rockburst.tables.reader import read_table
from rockburst.task.loading import shipped_task


def rows(headers, *cells):
    return f"{headers},σθ,σc\n" + "".join(f"{each},60,130\n" for each in cells)


@pytest.mark.parametrize(
    ("headers", "cells", "drives"),
    [
        ("Tube,Chainage", ["Left,0-9", "left ,9-20", "Right,0-9"], ["Left", "Left", "Right"]),
        ("Tube,Chainage", ["Left,0-9", ",9-20", "Right,0-9"], ["Left", "Left", "Right"]),
        ("线别,桩号", ["左线,ZK0+000", "右线,YK0+000"], ["左线", "右线"]),
        ("Chainage", ["ZK0+000", "YK0+000", "K0+000"], ["ZK", "YK", "K"]),
        ("桩号", ["左K0+000", "右K0+000"], ["左K", "右K"]),
        ("Chainage", ["DK0+000", "DK0+100"], ["", ""]),
        ("Chainage", ["K0+000", "0+100", "200"], ["", "", ""]),
        ("Tube,Chainage", ["A,ZK0+000", "A,XK0+000", "B,YK0+000"], ["A ZK", "A XK", "B"]),
        ("Tunnel,Chainage", ["North,0-9", "South,0-9"], ["North", "South"]),
        ("Level,Stope", ["-600,S1", "600,S1"], ["Level -600", "Level 600"]),
        ("Level,Drive,Chainage", ["850,A,0-9", "910,A,0-9"], ["Level 850 A", "Level 910 A"]),
        ("Level,Chainage", ["1,0-9", "3,9-20"], ["", ""]),
    ],
)
def test_a_drive_is_named_by_a_column_or_by_a_prefix(write, headers, cells, drives):
    table = read_table(write(rows(headers, *cells)), shipped_task(), labels=["chainage"])
    assert table.drives.tolist() == drives


def test_any_column_can_be_named_as_the_drive(read):
    table = read(rows("Side,Chainage", "a,0-9", "b,0-9"), "drive=Side")
    assert table.drives.tolist() == ["a", "b"] and not table.unused


@pytest.mark.parametrize(
    ("cells", "spans"),
    [
        (["A,500,100", "A,400,100"], [[400, 500], [300, 400]]),
        (["A,500,100", "A,400,50", "A,350,20"], [[400, 500], [350, 400], [330, 350]]),
        (["A,500,30", "A,400,100", "A,350,50"], [[500, 530], [400, 500], [350, 400]]),
        (["A,0,100", "A,100,100", "B,0,100"], [[0, 100], [100, 200], [0, 100]]),
    ],
)
def test_a_stretch_runs_for_its_length_in_the_direction_of_its_drive(read, cells, spans):
    assert read(rows("Tube,Chainage,Length (m)", *cells)).spans.tolist() == spans


def test_a_place_with_no_chainage_may_have_a_length(read):
    locations = read(rows("Stope,Length (m)", "S1,40", "S2,")).locations
    assert locations.lengths.tolist() == [40, 0] and locations.places.tolist() == ["S1", "S2"]


@pytest.mark.parametrize(
    "cells",
    [
        ["2026-09-01", "2026-09-13"],
        ["2026/9/1", "2026-09-13 00:00:00"],
        ["2026年9月1日", "2026.9.13"],
        ["01/09/2026", "13/09/2026"],
        ["9/1/2026", "9/13/2026"],
        ["1.9.2026", "13.9.2026"],
    ],
)
def test_dates_are_read_in_their_usual_forms(cells):
    dates = read_dates(pd.Series([*cells, "", "2026-02-30"])).astype("datetime64[D]")
    assert dates.astype(str).tolist() == ["2026-09-01", "2026-09-13", "NaT", "NaT"]


def test_a_day_and_a_month_that_could_be_exchanged_are_not_guessed(read):
    with pytest.raises(UserError, match="day or with its month"):
        read_dates(pd.Series(["01/09/2026", "02/09/2026"]))
    table = read(rows("Date,Chainage", "01/09/2026,0-9"))
    assert "The dates were not used" in table.notes()[0]
