"""Columns that could mean two things are read rightly, or asked about."""

import numpy as np
import pytest

from rockburst.errors import UserError
from rockburst.tables.reader import read_table
from rockburst.task.loading import make_task, shipped_task
from rockburst.task.questions import Question


def asked(read, *arguments, **options):
    with pytest.raises(Question) as refusal:
        read(*arguments, **options)
    return refusal.value


def stress(table):
    return table.measured.values[:, 0].round(6).tolist()


@pytest.mark.parametrize("header", ["Damage", "Observed"])
def test_grades_in_words_outrank_a_mines_level(read, header):
    table = read(f"Level,σθ,UCS,{header}\n1,120,190,strong\n2,118,190,moderate\n4,20,190,\n")
    np.testing.assert_array_equal(table.grades.values, [3, 2, np.nan])
    assert table.drives.tolist() == ["Level 1", "Level 2", "Level 4"]


def test_grades_in_words_under_an_unknown_header_are_asked_about(read):
    question = asked(read, "Level,σθ,UCS,Event\n1,120,190,strong\n4,118,190,moderate\n")
    assert list(question.choices) == ["grade=Event", "grade=Level"]


def test_the_level_of_stopes_is_no_grade_until_it_is_named(read):
    text = "Level,Stope,σθ,UCS\n1,A,120,190\n4,B,118,190\n"
    assert read(text).grades is None
    assert read(text, "grade=Level").grades.values.tolist() == [0, 3]


@pytest.mark.parametrize(
    "text",
    [
        "S1,S3,UCS\n48,-2.5,190\n",
        "S1,S3,UCS\n45,1,190\n",
        "S1,S3,UCS\n128,40,190\n",
        "Depth,S1,S3,UCS\n300,80,30,190\n",
        "Easting,Northing,S1,S3,UCS\n5120,8840,62,30,190\n",
    ],
)
def test_a_sign_of_induced_stresses_is_asked_about(read, text):
    question = asked(read, text)
    assert (question.option, list(question.choices)) == ("stresses", ["in-situ", "induced"])


def test_induced_stresses_are_not_concentrated_again(read):
    text = "Depth,S1,S3,UCS\n2100,128,6,140\n1790,48,-2.5,190\n"
    induced, in_situ = read(text, stresses="induced"), read(text, stresses="in-situ")
    assert stress(induced) == [128, 48]
    assert "gb50487" not in induced.criteria()
    assert stress(in_situ)[0] == 378
    assert "tensile" in in_situ.problems[1]


def test_ordinary_in_situ_stresses_need_no_question(read):
    assert stress(read("Depth,σ1,σ3,UCS\n1800,62,30,190\n")) == [156]


@pytest.mark.parametrize("option", [{"stresses": "induced"}, {"compression": "negative"}])
def test_an_answer_with_no_effect_is_refused(read, option):
    with pytest.raises(UserError, match="Leave"):
        read("σθ,UCS\n60,130\n", **option)


@pytest.mark.parametrize("row", ["-62,-30", "-30,-62"], ids=["by size", "from the most tensile"])
def test_negative_compression_is_asked_about_and_then_turned(read, row):
    text = f"sig1 (MPa),sig3 (MPa),UCS (MPa)\n{row},190\n"
    assert list(asked(read, text).choices) == ["negative"]
    assert stress(read(text, compression="negative", stresses="in-situ")) == [156]


def test_percentages_are_fractions(read):
    assert stress(read("σθ/σc (%),σc\n5,140\n70%,100\n")) == [7, 70]
    assert stress(read("Share (%),σc\n5,140\n", "stress_ratio=Share (%)")) == [7]


@pytest.mark.parametrize("text", ["σθ/σc (%),σc\n0.48,140\n", "σθ/σc,σc\n5,140\n70%,100\n"])
def test_a_number_that_may_or_may_not_be_a_percentage_is_a_wrong_row(read, text):
    assert "fraction or a percentage" in read(text).problems[0]


def test_a_railways_horizontal_stresses_differ_by_case(read):
    headers = "抗压强度Rc,最大水平主应力SH(MPa),最小水平主应力Sh(MPa),垂直应力Sv,与洞轴线夹角(°)"
    assert stress(read(f"{headers}\n128,33,21,29,0\n")) == [3 * 29 - 21]


def test_azimuths_give_the_angle(read):
    table = read("σH,σh,σv,Azimuth,SH direction,UCS\n40,20,10,N10W,S40°E,130\n")
    assert stress(table) == [3 * (40 * 0.25 + 20 * 0.75) - 10]


def test_a_question_offers_no_column_that_its_values_rule_out(read):
    text = "Specimen,Poisson,E (GPa),Width (m),Load,UCS\nS1,0.23,40,12,55,130\n"
    assert list(asked(read, text).choices) == ["sigma_theta=Load"]
    assert list(asked(read, "σθ,Rock,Test\n60,tuff,130000\n").choices) == ["sigma_c/kPa=Test"]
    with pytest.raises(Question) as refusal:
        read("σθ,UCS,RQD,Seen\n60,130,85,light\n").require("grade")
    assert list(refusal.value.choices) == ["grade=Seen"]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ('"104, 122, 96, 131"', (113.25, 0, 16.07)),
        ("104;122", (113, 0, 12.73)),
        ("96~131/113", (113.5, 17.5, 0)),
        ("96-131 (113)", (113.5, 17.5, 0)),
        ("113 (96–131)", (113.5, 17.5, 0)),
    ],
)
def test_several_specimens_in_a_cell_are_an_uncertain_value(read, cell, expected):
    table = read(f"σθ,UCS,Span (m)\n60,{cell},11\n")
    measured = table.measured
    found = measured.values[0, 1], measured.half_ranges[0, 1], measured.deviations[0, 1]
    assert found == pytest.approx(expected, abs=0.01)
    assert table.ground["radius"].tolist() == [5.5]


@pytest.mark.parametrize("cell", ['"62, 5"', "96-131 (150)"])
def test_a_doubtful_list_or_mean_is_a_wrong_row(read, cell):
    assert not read(f"σθ,UCS\n60,{cell}\n").good.any()


def own_task(*inputs):
    values = {"name": "table", "inputs": list(inputs), "target": "y", "grades": [0, 1]}
    return make_task(values).requiring([])


def test_one_setting_counts_unreadable_cells_as_missing(read):
    text = "FC,D,y\n" + "".join(f"{cell},1,0\n" for cell in ["*"] * 5 + ["< 5", 4, 12, 30, 7])
    task = own_task("FC", "D")
    table = read(text, task=task, unreadable="missing")
    np.testing.assert_array_equal(table.measured.values[:, 0], [np.nan] * 6 + [4, 12, 30, 7])
    assert table.good.all()
    assert "count as missing: rows 2, 3, 4, 5, 6, 7." in table.notes()[0]
    assert "data.unreadable=missing" in read("FC,D,y\n5.9a,1,0\n4,1,1\n", task=task).advice


@pytest.mark.parametrize(("text", "name"), [("x,x,y\n1,2,0\n", "x"), ("x,y,y\n1,1,0\n", "grade")])
def test_two_columns_with_one_header_are_asked_about(read, text, name):
    first, second = asked(read, text, task=own_task("x")).choices
    assert first.startswith(f"{name}=")
    assert read(text, second, task=own_task("x")).headers[name].endswith("_2")


def test_a_users_own_input_keeps_its_percentages_and_units(read):
    table = read("a,b (%),c,y\n5%,5%,12 m,0\n", task=own_task("a", "b (%)", "c"))
    assert table.measured.values.tolist() == [[0.05, 5, 12]]


def test_monitoring_rates_follow_from_totals_and_a_quiet_period_is_graded(read):
    text = "events,log_energy,log_volume,days\n20,5,4,10\n0,,,10\n0,5,4,10\n"
    table = read(text, task=shipped_task("microseismic"))
    expected = [[20, 5, 4, 2, 4, 3, 10], [1, 0, 0, 0.1, -1, -1, 10]]
    np.testing.assert_allclose(table.measured.values[:2], expected)
    assert table.good.tolist() == [True, True, False]
    assert "no events" in table.assumptions[1]


def test_cover_at_two_ends_may_fall_and_a_range_has_no_direction(read):
    table = read("From,To,Cover from,Cover to,k0,UCS\n0,100,900,500,1,130\n200,100,300,500,1,130\n")
    assert table.cover.tolist() == [[900, 500], [500, 300]]
    assert table.good.all()
    table = read("From,To,Cover min,Cover max,k0,UCS,Lithology\n0,100,500,900,1,130,tuff\n")
    assert (table.cover.tolist(), table.rock_units.tolist()) == ([[900, 900]], ["tuff"])


def test_judgement_grades_only_rock_that_was_not_tested_and_never_a_case(read, write):
    path = write("σθ,UCS,Grade by judgement\n60,,light\n60,130,none\n60,,\n60,,bad\n")
    assert "missing" in read(path).problems[0]
    table = read_table(path, shipped_task(), labels=["chainage"])
    np.testing.assert_array_equal(table.judged, [1, np.nan, np.nan, np.nan])
    assert table.good.tolist() == [False, True, False, False]
    assert [bool(problem) for problem in table.problems] == [False, False, True, True]
    assert "by judgement" in table.assumptions[0]
