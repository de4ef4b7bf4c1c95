import re

import pytest

from experiments.config.grid import read_grid
from rockburst.errors import UserError


def points(*arguments):
    return read_grid(["data=simulated", *arguments]).points


def test_the_quickstart_varies_all_four_axes_and_has_the_boosters():
    quickstart = points("experiment=quickstart")
    assert len(quickstart) >= 48
    for axis in ("sampler", "learner", "fusion", "features"):
        assert len({point.params[axis] for point in quickstart}) > 1
    assert {"xgboost", "lightgbm", "catboost"} <= {point.params["learner"] for point in quickstart}


def test_the_command_line_replaces_an_axis_of_a_preset():
    narrowed = points("experiment=quickstart", "sampler=random_over")
    assert {point.params["sampler"] for point in narrowed} == {"random_over"}
    assert len({point.name for point in narrowed}) == len(narrowed)


@pytest.mark.parametrize(
    ("pool", "members"),
    [
        ("ensembles", "rf lightgbm xgboost catboost"),
        ("basics", "dt knn svm lr lda mlp gp nb"),
        ("all12", "rf lightgbm xgboost catboost dt knn svm lr lda mlp gp nb"),
        ("shallow11", "dt svm knn gp nb qda gb xgboost rf et lightgbm"),
        ("[nb,rf]", "nb rf"),
    ],
)
def test_a_pool_has_its_members(pool, members):
    (point,) = points(f"learner={pool}")
    assert [member.learner.name for member in point.recipe.members] == members.split()


def test_a_swept_parameter_reaches_its_learner_and_names_the_run():
    swept = points("learner=dt", "learner.dt.params.max_depth=2,3")
    assert [point.recipe.members[0].learner.params["max_depth"] for point in swept] == [2, 3]
    assert swept[0].name == "dt/none/none/m1 dt.max_depth=2"


def test_the_seed_changes_the_run_but_neither_its_recipe_nor_its_folds():
    one, other = points("seed=0,1")
    assert one.key != other.key
    assert (one.recipe_key, one.comparison) == (other.recipe_key, other.comparison)


def test_a_file_with_no_sites_is_tested_by_rock(simulated, tmp_path):
    simulated.rows.iloc[:, :5].to_csv(path := tmp_path / "my cases.csv", index=False)
    (point,) = read_grid(["data=file", f"data.path='{path}'"]).points
    assert point.params["protocol"] == "rock"
    assert point.dataset.model_name == "rockburst-my-cases"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["learner=xgbost"], "Did you mean xgboost?"),
        (["fusion=stack_basics"], "basics is a pool"),
        (["protocol.repeat=2"], "Did you mean protocol.repeats?"),
        (["protocol.folds=1"], "protocol.folds must be"),
        (["seed=abc"], "seed must be"),
        (["registry.name=a,b"], "one value"),
        (["data.rows=12"], "has 12 distinct cases"),
        (["data.rows=32"], "has 4 site(s)"),
        (["data=file"], "data.path"),
        (["data=file", "data.path=absent.csv"], "absent.csv"),
        (["seed=range(1000)", "protocol.seed=range(1000)"], "the limit is 100,000"),
    ],
)
def test_a_slip_is_named(arguments, message):
    with pytest.raises(UserError, match=re.escape(message)):
        points(*arguments)
