import re

import numpy as np
import pytest

from experiments.config.grid import read_grid
from rockburst.errors import UserError
from rockburst.task.loading import shipped_task

CONTRAST = "(sigma_c - sigma_t) / (sigma_c + sigma_t)"


def features(point):
    return point.recipe.members[0].features


@pytest.fixture
def own(simulated, tmp_path):
    """The arguments for simulated cases with two more columns."""
    table = simulated.rows[[*simulated.task.input_names, "site"]].assign(
        grade=np.array(simulated.task.grade_names)[simulated.rows["grade"]],
        depth=np.random.default_rng(0).uniform(100, 900, len(simulated.rows)).round(1),
        rock=np.resize(["granite", "marble"], len(simulated.rows)),
    )
    table.to_csv(tmp_path / "cases.csv", index=False)
    return "data=file", f"data.path={tmp_path / 'cases.csv'}"


def test_the_design_task_keeps_its_names_and_is_not_changed_by_a_subset(points):
    assert points()[0].name == "rf/none/none/m1"
    for point in (*points("features=m3"), *points("features=raw")):
        assert point.dataset.cases.task == shipped_task()


def test_subsets_are_named_by_their_features_and_share_a_leaderboard(points):
    one, two = points("features.names=[wet],[stress_ratio,wet]")
    (alone,) = points("features.names=[wet]")
    assert (one.params["features"], two.params["features"]) == ("wet", "stress_ratio+wet")
    assert one.comparison == two.comparison == alone.comparison == points()[0].comparison
    assert all(each.optional for each in alone.dataset.cases.task.inputs)


def test_the_default_features_and_the_quickstart_include_added_inputs(own):
    grid = read_grid([*own, "task.extra=[depth,rock]", "experiment=quickstart"])
    assert {point.labels["features"] for point in grid.points} == {"all", "raw"}
    assert all({"depth", "rock"} <= set(features(point)) for point in grid.points)


def test_a_subset_that_leaves_out_an_added_input_says_so(own):
    grid = read_grid([*own, "task.extra=[depth]", "features=m1"])
    assert "No chosen feature uses depth. features=all would." in grid.notices


def test_a_derived_feature_and_a_subset_come_from_the_command_line_or_one_file(points, mine):
    text = f"defaults: [design, _self_]\nderived: {{b: {CONTRAST}}}\nsubsets: {{two: [b, wet]}}"
    (filed,) = points(*mine(task__own=text), "task=own", "features=two")
    (typed,) = points(f"+task.derived.b={CONTRAST}", "+task.subsets.two=[b,wet]", "features=two")
    assert features(typed) == ("b", "wet") and typed.name == "rf/none/none/two"
    assert typed.params["features.formulas"] == f"b = {CONTRAST}"
    assert typed.key == filed.key


def test_another_formula_is_another_recipe(points):
    one, other = points("+task.derived.b=wet*2,wet*3")
    assert one.recipe_key != other.recipe_key and one.comparison == other.comparison


def test_any_table_runs_the_quickstart_once_for_each_model(own):
    table = ("task.inputs=[wet,depth]", "task.target=rock", "task.grades=[granite,marble]")
    grid = read_grid([*own, "task=table", *table, "experiment=quickstart"])
    assert {(p.labels["features"], features(p)) for p in grid.points} == {("all", ("wet", "depth"))}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("+task.subsets.two=[wet] features=tow", "Did you mean two?"),
        ("features.names=[wett]", "Did you mean wet?"),
        ("features.names=wet", "in brackets"),
        ("task.inputs=[a,b]", "task=table"),
        ("+task.input=[a]", "task.input"),
    ],
)
def test_a_slip_is_named(points, arguments, message):
    with pytest.raises(UserError, match=re.escape(message)):
        points(*arguments.split())
