import pickle

import pandas as pd
import pytest

from rockburst.errors import UserError
from rockburst.task.cells.grades import read_grades
from rockburst.task.loading import make_task, shipped_task
from rockburst.task.questions import Question


def grades(cells, scale=None, task=None):
    return read_grades(task or shipped_task(), pd.Series(cells.split("|")), scale)


@pytest.mark.parametrize(
    "cells",
    [
        "None|weak|medium|intense",
        "No rockburst|Slight|MODERATE|Strong burst",
        "N|L|M|H",
        "无|轻微|中等|强烈",
        "无岩爆|轻微岩爆|中等岩爆|强烈岩爆",
        "0|1|2|3",
        "1|2|3.0|4",
        "none|1|2|3",
        "无|Ⅰ级|Ⅱ级|Ⅲ级",
        "0|I|II|III",
        "none (I)|II|III - moderate|Grade IV",
        "none|轻微(Ⅰ级)|II|IV",
        "I|II|III|V",
    ],
)
def test_grades_as_the_field_writes_them(cells):
    read = grades(cells)
    assert read.values.tolist() == [0, 1, 2, 3]
    assert not read.problems.any()


@pytest.mark.parametrize(
    ("cells", "answers"),
    [
        ("1|2|3", {"0-3": [1, 2, 3], "1-4": [0, 1, 2]}),
        ("0|1", {"0-3": [0, 1]}),
        ("0|4", {"0-4": [0, 3]}),
        ("I|II|IV", {"roman-none-first": [0, 1, 3], "roman-light-first": [1, 2, 3]}),
        ("none|II|III", {"roman-none-first": [0, 1, 2], "roman-light-first": [0, 2, 3]}),
    ],
)
def test_numerals_that_fit_several_scales_are_refused_until_told(cells, answers):
    with pytest.raises(Question, match="--grades") as refusal:
        grades(cells)
    for scale, values in answers.items():
        assert scale in pickle.loads(pickle.dumps(refusal.value)).choices
        assert grades(cells, scale).values.tolist() == values


def test_a_grade_beyond_the_worst_or_between_two_is_the_higher_with_a_note():
    read = grades("极强|Extremely strong|轻微~中等|light to moderate|moderate/strong|none")
    assert read.values.tolist() == [3, 3, 2, 2, 3, 0]
    assert len(read.notes) == 5


@pytest.mark.parametrize("cell", ["spalling", "7", "1.5", "-1", "light (3)", "not strong", "=F2"])
def test_any_other_cell_is_a_problem(cell):
    assert [bool(each) for each in grades(f"light|{cell}|n/a", "0-3").problems] == [0, 1, 0]


def test_an_unknown_scale_is_refused():
    with pytest.raises(UserError, match="roman-light-first"):
        grades("light", "1-9")


@pytest.mark.parametrize(
    ("names", "cells", "values"),
    [
        (["safe", "burst"], "Burst|safe", [1, 0]),
        (["safe", "burst"], "1|0", [1, 0]),
        ([3, 2, 1], "1|3.0|2", [2, 0, 1]),
        ([-1, 1], "1|-1", [1, 0]),
        (["II", "I"], "I|Ⅱ", [1, 0]),
        (list("abcdefghij"), "j|i|a", [9, 8, 0]),
    ],
)
def test_a_task_has_two_to_ten_grades_of_its_own(names, cells, values):
    task = make_task({"name": "table", "inputs": ["x"], "grades": names})
    assert grades(cells, task=task).values.tolist() == values
