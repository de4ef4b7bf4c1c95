import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from experiments.config.composing.overrides import parse_override
from experiments.config.options import choices
from rockburst.errors import UserError


def values(argument):
    return [setting.value for setting in parse_override(argument, choices)]


@pytest.mark.parametrize(
    "text",
    [
        *("岩爆.csv", "cases (1).csv", "données d'été.xlsx", "cases(1)", "log(a) / b^2"),
        *("[2024] cases.csv", "cases[1].csv", "UCS [MPa]", "σθ（MPa）", "Stress (max, MPa)"),
        *("~/R&D #2/a=b.csv", r"C:\My data\(old)\cases.csv", "(a - b) / (a + b)", "{draft} 1.csv"),
    ],
)
def test_a_name_needs_no_inner_quotes(text):
    assert values(f"data.path={text}") == [text]


@pytest.mark.parametrize(
    ("argument", "expected"),
    [
        ("task.inputs=[埋深,Depth (m),UCS [MPa]]", [["埋深", "Depth (m)", "UCS [MPa]"]]),
        ("data.path=甲.csv,b (1).csv", ["甲.csv", "b (1).csv"]),
        ("data.path='a,b (岩).csv'", ["a,b (岩).csv"]),
        ("task.derived={脆性:(a-b)/(a+b)}", [{"脆性": "(a-b)/(a+b)"}]),
        ("features.names=[a,b],[c]", [["a", "b"], ["c"]]),
        ("seed=range(3)", [0, 1, 2]),
        ("sampler=glob(random*)", ["random_over", "random_under"]),
        ("data.sheet=${oc.env:SHEET,一}", ["${oc.env:SHEET,一}"]),
    ],
)
def test_lists_sweeps_and_quotes_keep_hydras_meaning(argument, expected):
    assert values(argument) == expected


def test_a_key_may_be_a_header():
    (setting,) = parse_override("+data.columns.埋深 (m)=深度", choices)
    assert (setting.prefix, setting.key, setting.value) == ("+", "data.columns.埋深 (m)", "深度")


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(st.lists(st.sampled_from([*"ab1 é岩_-.#&'%", "(x)", "[y]", "(1, 2)"]), max_size=8))
def test_any_file_name_is_read_as_it_is_typed(parts):
    name = f"f{''.join(parts)}.csv"
    assert values(f"data.path={name}") == [name]


@pytest.mark.parametrize("argument", ["seed", "seed=[", "seed=interval(0,1)", "learner@x=rf"])
def test_what_cannot_be_swept_is_refused_by_name(argument):
    with pytest.raises(UserError) as refusal:
        values(argument)
    assert argument in str(refusal.value)
