import numpy as np
import pandas as pd
import pytest

from rockburst.tables.chainage import read_chainages
from rockburst.tables.table import graded
from rockburst.task.questions import Question


def rows(headers, *cells):
    return f"σθ,σc,{headers}\n" + "".join(f"60,130,{each}\n" for each in cells)


@pytest.mark.parametrize("header", ["Grade", "level", "MR", "Observed rockburst class", "岩爆等级"])
def test_the_usual_headers_hold_the_grade(read, header):
    labels, problems = graded(read(rows(header, "none", "strong", "", "spalling")))
    assert labels["grade"].fillna(-1).tolist() == [0, 3, -1, -1]
    assert [bool(problem) for problem in problems] == [False, False, False, True]


@pytest.mark.parametrize("header", ["Class", "Rock grade", "围岩等级", "Predicted burst grade"])
def test_a_class_that_may_be_the_rock_masss_is_no_grade_until_named(read, header):
    table = read(rows(header, "I", "IV"))
    assert table.unused == [header]
    with pytest.raises(Question) as refusal:
        table.require("grade")
    assert list(refusal.value.choices) == [f"grade={header}"]
    named = read(rows(header, "I", "IV"), f"grade={header}", grades="roman-none-first")
    assert named.grades.values.tolist() == [0, 3]


@pytest.mark.parametrize("other", ["Rockburst grade", "Burst seen on site", "Intensity"])
def test_two_columns_that_could_be_the_grade_are_refused(read, other):
    text = rows(f"Grade,{other}", "I,strong", "IV,none")
    with pytest.raises(Question, match="several columns for grade"):
        read(text)
    assert read(text, f"grade={other}").grades.values.tolist() == [3, 0]


def test_a_mines_level_is_no_rival_of_the_grade(read):
    table = read(rows("Level,Grade", "850,strong", "910,none"))
    assert (table.headers["grade"], table.unused) == ("Grade", [])
    assert table.drives.tolist() == ["Level 850", "Level 910"]


def test_spellings_of_one_site_are_one_site(read):
    labels, _ = graded(
        read(rows("Mine", "North Adit", "north  adit", "NORTH-ADIT", "〃", "East", ""))
    )
    assert labels["site"].fillna("").tolist() == ["North Adit"] * 4 + ["East", ""]


@pytest.mark.parametrize(
    ("text", "span"),
    [
        ("K12+345", [12345, 12345]),
        ("DK12+345.5~DK12+400", [12345.5, 12400]),
        ("Ｋ１＋０２０～Ｋ１＋９００", [1020, 1900]),
        ("K1+020~+900", [1020, 1900]),
        ("K1+020~900", [1020, 1900]),
        ("K1+020 - 2+100", [1020, 2100]),
        ("K1+020 to 2100", [1020, 2100]),
        ("引K0+000～引K0+250段", [0, 250]),
        ("1000至1020", [1000, 1020]),
        ("Ch. 1000 m - 1020 m", [1000, 1020]),
        ("km 1.2 – km 1.5", [1200, 1500]),
        ("RD 4500", [4500, 4500]),
        ("1000 - 1100¹", [1000, 1100]),
        ("D1K10+200", [10200, 10200]),
        ("12+34", [1234, 1234]),
        ("150 - 100", [100, 150]),
        ("K1+900~+100", [np.nan, np.nan]),
        ("S12", [np.nan, np.nan]),
        ("portal", [np.nan, np.nan]),
    ],
)
def test_a_chainage_is_a_point_or_a_span(text, span):
    np.testing.assert_array_equal(np.sort(read_chainages(pd.Series([text])).ends), [span])


@pytest.mark.parametrize(
    ("headers", "cells"),
    [
        ("Chainage from,Chainage to", "K1+000,K5+000"),
        ("To,From", "5000,1000"),
        ("Start (km),End (km)", "1,5"),
        ("Start station,End station", "1+000,5+000"),
        ("起点里程,终点里程", "K1+000,K5+000"),
        ("起始桩号,终止桩号", "K1+000,K5+000"),
        ("Location", "K1+000~K5+000"),
        ("km from,km to", "1,5"),
        ("里程段", "K1+000~K5+000"),
        ("桩号,\n,,起,止", "K1+000,K5+000"),
        ("里程,,", "K1+000,~,K5+000"),
        ("Chainage,Length (m)", "K1+000,4000"),
    ],
)
def test_a_stretch_lies_between_its_ends(read, headers, cells):
    assert read(rows(headers, cells)).spans.tolist() == [[1000, 5000]]


def test_unread_chainages_and_wrong_lengths_are_named(read):
    cells = ["0,500,500", "100,200,100", "400,600,200", "600,700,10", "portal,,"]
    assert read(rows("From,To,Length", *cells)).notes()[:2] == [
        "The chainage cannot be read in row 6.",
        "'Length' is not the length between the chainages in row 5. The chainages were used.",
    ]


def test_a_total_is_no_stretch(read):
    spans = read("No,From,To,σθ,σc\n1,0,500,60,130\nTotal,0,500,,\n").spans
    np.testing.assert_array_equal(spans, [[0, 500]])
