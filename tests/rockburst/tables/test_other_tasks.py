import numpy as np
import pytest

from rockburst.tables.table import graded
from rockburst.task.definition import UNKNOWN_CATEGORY
from rockburst.task.loading import make_task, shipped_task
from rockburst.task.questions import Question
from rockburst.task.shipped import shipped

SHIFTS = "shift,energy,energy_max,Change (%),class\nW,0,5,-72,0\nn,1500,9,,1\nN,,9,12,0\n"


def table_task(inputs, grades=(0, 1), target="class"):
    return make_task({"name": "table", "inputs": inputs, "target": target, "grades": list(grades)})


def test_any_graded_table_is_read_by_its_headers(read):
    table = read(SHIFTS, task=table_task(["shift", "energy", "Change (%)"]))
    assert [(each.kind, each.categories) for each in table.task.inputs] == [
        ("category", ("W", "n")),
        ("number", ()),
        ("number", ()),
    ]
    expected = [[0, 0, -72], [1, 1500, np.nan], [1, np.nan, 12]]
    np.testing.assert_array_equal(table.measured.values, expected)
    assert graded(table)[0]["grade"].tolist() == [0, 1, 0]
    assert table.unused == ["energy_max"]


def test_a_table_of_categories_alone_keeps_its_first_row(read):
    task = table_task(["a", "b"], ["low", "high"], "risk")
    table = read("a,b,risk\nlow,m,low\nhigh,max,high\n", task=task)
    assert (table.rows.tolist(), table.good.all()) == ([2, 3], True)


def test_a_settled_task_keeps_its_categories(read):
    task = read(SHIFTS, task=table_task(["shift", "energy"])).task
    table = read("Energy,Shift\n3, w \n3,X\n", task=task)
    assert table.measured.values[:, 0].tolist() == [0, UNKNOWN_CATEGORY]


def test_a_few_words_among_numbers_are_wrong_rows_and_no_categories(read):
    table = read("x,class\n1,0\n2,1\n<5,0\n4,1\n", task=table_task(["x"]))
    assert table.task["x"].kind == "number"
    assert table.problems.tolist() == ["", "", "x: '<5' is not a number", ""]


def test_extra_inputs_are_read_beside_the_usual_ones(read):
    task = make_task(shipped("task", "design") | {"extra": ["depth", "rock", "kv"]})
    table = read("Overburden (ft),k0,UCS,Rock,Kv\n1000,1,130,granite,0.7\n", task=task)
    assert table.measured.values[0, [0, 4, 5, 6]] == pytest.approx(
        [2 * 0.027 * 304.8, 304.8, 0, 0.7]
    )
    with pytest.raises(Question, match="no column for kv"):
        read("σθ,UCS,depth,rock\n60,130,900,granite\n", task=task)


def test_an_input_keeps_the_unit_that_the_cases_had(read):
    task = read("Span (m),class\n5,0\n", task=table_task(["span"])).task
    assert read("Span (ft)\n10\n", task=task).measured.values.tolist() == [[3.048]]


def test_a_column_of_noughts_and_ones_is_not_none_and_light(read):
    text = "σθ,UCS,Grade\n20,130,0\n90,130,1\n"
    with pytest.raises(Question, match="no and yes"):
        read(text)
    assert read(text, grades="0-3").grades.values.tolist() == [0, 1]


def test_the_monitoring_task_reads_its_own_inputs(read):
    task = shipped_task("microseismic")
    table = read(",".join([*task.input_names, "Grade"]) + "\n9,4,-1,3,3,2,3,Intense\n", task=task)
    assert table.measured.values.tolist() == [[9, 4, -1, 3, 3, 2, 3]]
    assert table.grades.values.tolist() == [3]
