import pandas as pd
import pytest

from rockburst.errors import UserError
from rockburst.tables.labels import chainages, graded
from rockburst.tables.reader import read_table


@pytest.fixture
def labels(write):
    def read(cells, scale=None, header="Level"):
        rows = "".join(f"60,130,7,4,{cell}\n" for cell in cells)
        return graded(read_table(write(f"σθ,σc,σt,Wet,{header}\n{rows}")), scale)

    return read


@pytest.mark.parametrize(
    "spellings",
    [
        "None weak medium intense",
        "none Slight MODERATE Strong",
        "N L M H",
        "I II III IV",
        "Ⅰ Ⅱ级 Ⅲ Ⅳ",
        "无 轻微 中等 强烈",
        "无岩爆 轻微岩爆 中等岩爆 强烈岩爆",
        "0 1 2 3",
        "1 2 3.0 4",
    ],
)
def test_grades_as_the_field_writes_them(labels, spellings):
    table, problems = labels(spellings.split())
    assert table["grade"].tolist() == [0, 1, 2, 3]
    assert not problems.any()


def test_numbers_that_fit_both_scales_are_refused_until_told(labels):
    with pytest.raises(UserError, match="both scales"):
        labels("123")
    assert labels("123", "0-3")[0]["grade"].tolist() == [1, 2, 3]
    assert labels("123", "1-4")[0]["grade"].tolist() == [0, 1, 2]
    with pytest.raises(UserError, match="neither scale"):
        labels("04")


def test_an_unknown_or_double_grade_is_a_problem(labels):
    _, problems = labels(["light", "spalling", "light-moderate"])
    assert [bool(problem) for problem in problems] == [False, True, True]


def test_spellings_of_one_site_are_one_site(labels):
    table, _ = labels(["North Adit", "north  adit", "NORTH-ADIT", "East"], header="Mine")
    assert table["site"].tolist() == ["North Adit"] * 3 + ["East"]


@pytest.mark.parametrize(
    ("text", "span"),
    [
        ("K12+345", [12345, 12345]),
        ("DK12+345.5~DK12+400", [12345.5, 12400]),
        ("12+34", [1234, 1234]),
        ("150 - 100", [100, 150]),
    ],
)
def test_a_chainage_is_a_point_or_a_span(text, span):
    assert chainages(pd.Series([text])).tolist() == [span]
