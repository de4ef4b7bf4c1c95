"""A project's three tables become the one that the reader takes."""

import numpy as np
import openpyxl
import pandas as pd
import pytest

from rockburst.app.languages import in_language
from rockburst.errors import UserError
from rockburst.tables.options import ReadOptions
from rockburst.tables.project import read_files
from rockburst.tables.project.template import template_bytes
from rockburst.tables.reader import read_table
from rockburst.tables.writers import write_csv
from rockburst.task.loading import shipped_task
from rockburst.task.questions import Question

PROFILE = "Tube,From,To,Cover (m),Rock unit,Azimuth\nLeft,K0+000,K0+500,600,Gneiss,90\n"
LAB = "Sample,Rock unit,UCS,BTS\nS1,gneiss,100,6\nS2,GNEISS,110,8\nS3,Gneiss ,120,\nS4,Tuff,60,4\n"
# σH = 5 + 0.03 z and σv = 0.025 z. σh scatters about 2 + 0.02 z. The mean direction is N60E.
STRESS = "Depth,SH,Sh,Sv,SH azimuth\n200,11,6.5,5,N50E\n400,17,9,10,S60W\n600,23,14.5,15,70\n"
SLOPE = "From,To,Cover from,Cover to,Rock unit,Azimuth\n{},Gneiss,90\n"


def by_stress(inputs):
    """A plan that rises at a σθ of 30 and of 50 MPa."""
    return np.digitize(inputs.values[:, 0], [30, 50])


@pytest.fixture
def join(tmp_path):
    """Joins tables that are saved as files, or as the sheets of one workbook."""

    def join(*answers, workbook=False, plan=None, **changes):
        tables = {"profile": PROFILE, "lab": LAB, "stress": STRESS} | changes
        tables = {name: text for name, text in tables.items() if text}
        book, paths = openpyxl.Workbook(write_only=True), []
        for name, text in tables.items():
            paths.append(tmp_path / f"{name}.csv")
            paths[-1].write_text(text, "utf-8")
            if workbook:
                sheet = book.create_sheet(name)
                for line in text.splitlines():
                    sheet.append(line.split(","))
        if workbook:
            book.save(tmp_path / "project.xlsx")
            paths = [tmp_path / "project.xlsx"]
        options = ReadOptions()
        for answer in answers:
            options = options.answered(*answer.split(" ", 1))
        return read_files(paths[::-1], shipped_task(), options, plan=plan)

    return join


def asked(join, *answers, **changes):
    with pytest.raises(Question) as refusal:
        join(*answers, **changes)
    return refusal.value


@pytest.mark.parametrize("workbook", [False, True], ids=["three files", "three sheets"])
def test_the_join_is_that_of_a_hand_calculation(join, workbook):
    table = join(workbook=workbook)
    # At 600 m: σH 23, σh 14, σv 15. At 30° from σH, 23/4 + 14 × 3/4 = 16.25 acts across.
    assert table.measured.values[0, :3] == pytest.approx([3 * 16.25 - 15, 110, 7])
    assert table.measured.deviations[0, :3] == pytest.approx([0, 10, 2**0.5], abs=1e-3)
    assert [line.equation for line in table.stress_lines] == [
        "σH = 5 + 0.03 z",
        "σh = 2 + 0.02 z",
        "σv = 0 + 0.025 z",
    ]
    assert table.cells.iloc[0][["Angle to σH (deg)", "Specimens"]].tolist() == ["30", "3"]
    assert (table.drives.tolist(), table.spans.tolist()) == (["Left"], [[0, 500]])
    assert (table.cover.tolist(), table.rock_units.tolist()) == ([[600, 600]], ["Gneiss"])


def test_cover_at_two_ends_is_split_where_the_plan_changes(join):
    # σθ = 8.25 + 0.0425 z down to 1,100 m, so it is 30 MPa at 512 m of cover, and 50 MPa at 982 m.
    table = join(profile=SLOPE.format("0,1000,200,1200"), plan=by_stress)
    assert table.spans.tolist() == [[0, 310], [310, 780], [780, 1000]]
    assert table.cover.tolist() == [[200, 510], [510, 980], [980, 1200]]
    assert by_stress(table.measured).tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    ("row", "spans"),
    [
        ("0,1000,1200,200", [[0, 220], [220, 690], [690, 1000]]),
        ("1000,0,200,1200", [[690, 1000], [220, 690], [0, 220]]),
    ],
    ids=["falling cover", "falling chainage"],
)
def test_the_split_follows_the_direction_and_favours_the_worse_plan(join, row, spans):
    assert join(profile=SLOPE.format(row), plan=by_stress).spans.tolist() == spans


def test_a_range_with_no_direction_stays_an_uncertainty(join):
    profile = SLOPE.replace("Cover from,Cover to", "Cover min,Cover max").format("0,1000,200,1200")
    table = join(profile=profile, plan=by_stress)
    assert table.spans.tolist() == [[0, 1000]]
    # σθ is 3 × 7.25 − 5 at 200 m, and 3 × 30 − 29.75 at 1,200 m, where σv is the larger stress.
    assert table.cells["σθ (MPa)"].tolist() == ["16.75–60.25"]


def test_one_table_with_cover_at_two_ends_is_split_too(join):
    profile = "From,To,Cover at start,Cover at end,k0,UCS,Class\nDK1+000,DK2+000,100,700,1,130,II\n"
    table = join(profile=profile, lab=None, stress=None, plan=by_stress)
    assert table.cells[["From", "To"]].to_numpy().tolist() == [
        ["DK1+000", "DK1+750"],
        ["DK1+750", "DK2+000"],
    ]
    assert "assumed unit weight" in table.assumptions[0]


def test_a_depth_far_beyond_the_measurements_is_flagged(join):
    table = join(profile=PROFILE + "Left,K0+500,K1+000,1500,Gneiss,90\n")
    assert ["far beyond" in flag for flag in table.assumptions] == [False, True]


@pytest.mark.parametrize("rows", ["400,20,10,10\n", "390,21,11,11\n410,19,9,9\n"])
def test_stress_never_falls_with_depth(join, rows):
    table = join(stress=f"Depth,SH,Sh,Sv\n{rows}")
    assert table.stress_lines[0].equation == "σH = 0 + 0.05 z"
    assert "worst direction" in table.assumptions[0]


def test_a_unit_with_no_specimens_is_asked_about(join):
    profile = PROFILE + "Left,K0+500,K0+600,600,Gneis,90\n"
    question = asked(join, profile=profile)
    assert question.option == "rock-unit"
    assert [choice.removeprefix("Gneis=") for choice in question.choices] == [
        *("Gneiss", "Tuff", "none", "light", "moderate", "strong", "ungraded")
    ]
    borrowed = join("rock-unit Gneis=Gneiss", profile=profile)
    assert borrowed.measured.values[:, 1].tolist() == [110, 110]
    assert "takes the specimens of Gneiss" in borrowed.assumptions[1]
    judged = join("rock-unit Gneis=light", profile=profile)
    assert (judged.judged[1], judged.problems[1], judged.good[1]) == (1, "", False)
    assert "row 3 of the profile" in join("rock-unit Gneis=ungraded", profile=profile).problems[1]


@pytest.mark.parametrize(
    "answer",
    ["rock-unit Gneiss=none", "rock-unit Slate=none", "part nowhere=profile", "column wet=Energy"],
)
def test_an_answer_that_fits_nothing_is_refused(join, answer):
    with pytest.raises(UserError, match=r"no rock unit|no table|No table"):
        join(answer)


def test_the_profiles_own_value_comes_first_and_a_wrong_one_is_not_replaced(join):
    rows = "0,1,600,Gneiss,\n1,2,600,Basalt,150\n2,3,600,Gneiss,hard\n3,4,deep,Gneiss,\n"
    table = join(profile=f"From,To,Cover,Rock unit,UCS\n{rows}")
    assert table.measured.values[:2, 1].tolist() == [110, 150]
    assert "'hard' is not a number" in table.problems[2]
    assert "'deep' is not a number" in table.problems[3]


def test_wrong_specimens_and_stresses_are_left_out_with_a_warning(join):
    table = join(
        lab=LAB + "S5,Gneiss,broke,\nS6,,300,9\nSD,Gneiss,10,1\nMean,,97,6\n",
        stress=STRESS + "?,90,9,9,\n",
    )
    assert table.measured.values[0, :2] == pytest.approx([33.75, 110])
    assert [warning.rpartition(": ")[2] for warning in table.warnings[::2]] == [
        "rows 6, 7.",
        "row 5.",
    ]


def test_specimens_that_no_stretch_uses_are_named(join):
    assert "'Tuff'" in join().warnings[0]


def test_a_shallow_stretch_is_graded_and_stresses_in_a_wrong_unit_are_refused(join):
    portal = PROFILE.replace(",600,", ",20,")
    assert join(profile=portal, stress="Depth,SH,Sh,Sv\n200,11,8,8\n600,23,17,16\n").good.all()
    with pytest.raises(UserError, match="times the weight of the rock"):
        join(stress="Depth,SH,Sh,Sv\n200,110,80,50\n600,230,170,150\n")


def test_unclear_sheets_are_asked_about(join):
    assert list(asked(join, workbook=True, old=LAB).choices) == ["lab=specimens", "old=specimens"]
    assert list(asked(join, "part lab.csv=specimens", old=LAB).choices) == ["old.csv=unused"]
    assert join("part lab=specimens", workbook=True, old=LAB).good.all()
    lab = LAB.replace("UCS", "Test")
    assert list(asked(join, lab=lab).choices) == ["lab.csv=specimens", "lab.csv=unused"]
    assert "sigma_c=Test" in asked(join, "part lab.csv=specimens", lab=lab).choices
    assert join("part lab.csv=specimens", "column sigma_c=Test", lab=lab).good.all()
    assert list(asked(join, other="a,b\n1,2\n").choices) == ["other.csv=unused"]


def test_the_sheet_option_names_the_profile_and_a_log_is_left_alone(join):
    log = "Date,From,To,Rock unit,Grade\n2025-01-01,0,10,Gneiss,none\n"
    assert join(workbook=True, log=log).good.all()
    assert asked(join, workbook=True, draft=PROFILE).option == "part"
    assert join("sheet profile", workbook=True, draft=PROFILE).sheet == "profile"


def test_a_table_that_stands_alone_is_not_joined(join):
    table = join(workbook=True, profile="From,To,Rock unit,σθ,UCS\n0,1,Gneiss,60,130\n", lab=None)
    assert (table.joined, table.measured.values[0, 0]) == (False, 60)


def test_a_project_that_gives_no_stress_says_what_is_needed(join):
    with pytest.raises(UserError, match="σθ does not follow"):
        join(stress=None)


def test_a_units_own_statistics_are_no_specimens(join):
    lab = "Rock unit,Sample,UCS\nGneiss,1,100\nGneiss,2,120\nGneiss,SD,14\nTuff,mean,60\n"
    table = join(lab=lab, profile=PROFILE + "Left,K0+500,K0+600,600,Tuff,90\n")
    assert table.measured.values[:, 1].tolist() == [110, 60]


def test_a_sheet_of_notes_can_be_ruled_out(join):
    tables = {"profile": "From,To,Rock unit,σθ,Test\n0,1,Tuff,60,130\n", "lab": "Depth\nabout\n"}
    tables |= {"stress": None, "workbook": True}
    assert "lab=unused" in asked(join, **tables).choices
    assert "sigma_c=Test" in asked(join, "part lab=unused", **tables).choices


@pytest.fixture(params=["en", "zh"])
def language(request):
    with in_language(request.param):
        yield request.param


def test_the_template_is_graded_as_it_is_and_its_export_reads_the_same(tmp_path, language):
    (template := tmp_path / "project.xlsx").write_bytes(template_bytes())
    assert len(openpyxl.load_workbook(template).sheetnames) == 4
    table = read_files([template], shipped_task(), plan=by_stress)
    assert not (table.problems.any() or table.unused)
    assert {"angle", "axis_azimuth", "stress_azimuth", "depth", "drive"} <= table.headers.keys()
    assert ("埋深(m)" in table.cells) == (language == "zh")
    assert np.isfinite(table.judged).sum() == 2
    with (export := tmp_path / "joined.csv").open("wb") as file:
        write_csv(table.cells, file)
    again = read_table(export, shipped_task(), labels=["chainage"])
    for name in ("rows", "spans", "drives", "judged"):
        pd.testing.assert_frame_equal(*(pd.DataFrame(getattr(t, name)) for t in (table, again)))
    np.testing.assert_array_equal(again.measured.values, table.measured.values)


def test_a_grade_by_judgement_is_read_back_in_any_language(join, language):
    profile = PROFILE + "Left,K0+500,K0+600,600,Fault,90\n"
    for number, grade in enumerate(shipped_task().grade_names):
        assert join(f"rock-unit Fault={grade}", profile=profile).judged[1] == number
