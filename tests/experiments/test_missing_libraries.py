"""Sweeps and the classifier on a machine that lacks a booster's library."""

import re
import sys
from dataclasses import replace

import pytest

from experiments.compute.cache import Cache
from experiments.compute.schedule import Schedule
from experiments.config.grid import read_grid
from rockburst import RockburstClassifier
from rockburst.errors import MissingLibrary
from rockburst.learning.recipe import Component
from tests.conftest import SMALL

ABSENT = "raise ModuleNotFoundError(name=__name__)"


def test_only_the_points_that_need_a_missing_library_are_skipped(workspace, tmp_path):
    for package in ("catboost", "lightgbm"):
        (tmp_path / f"{package}.py").write_text(ABSENT)
    learners = "learner=wang,catboost,[nb,catboost],monotone_boosting"
    arguments = (*SMALL, learners, "workers=1", "+promotion.at_least.accuracy=1.1")
    env = {"PYTHONPATH": tmp_path, "ROCKBURST_CACHE": tmp_path / "cache"}
    done = workspace.run("experiments.run", *arguments, env=env)

    assert (done.returncode, done.stderr) == (0, "")
    catboost, lightgbm = sorted(re.findall("^Skipped .*", done.stdout, re.MULTILINE))
    assert "nb+catboost/" in catboost and "CatBoost is not installed" in catboost
    assert "monotone_boosting/" in lightgbm and "pip install lightgbm" in lightgbm
    runs = workspace.store.search("tags.comparison LIKE '%'")
    assert [run.data.params["learner"] for run in runs] == ["wang"]


def test_the_classifier_refuses_a_pool_that_would_be_smaller(simulated, monkeypatch):
    monkeypatch.setitem(sys.modules, "catboost", None)
    monkeypatch.setattr("rockburst.learning.libraries.LAST_PYTHON_FOR_CATBOOST", (3, 13))
    X, y = simulated.rows[list(simulated.task.input_names)], simulated.rows["grade"]
    with pytest.raises(MissingLibrary, match=r"no build for Python .* under Python 3\.13"):
        RockburstClassifier(["nb", "catboost"]).fit(X, y)


@pytest.mark.parametrize("target", ["colleagues_module.Blend", "rockburst.fusion.Blend"])
def test_a_stored_recipe_whose_class_is_not_on_this_machine_is_skipped(target):
    grid = read_grid(SMALL)
    (point,) = grid.points
    point = replace(point, recipe=replace(point.recipe, fusion=Component(target)))
    ((_, outcome),) = Schedule([point], Cache.open()).run(grid.settings, None)
    assert isinstance(outcome, MissingLibrary) and target in str(outcome)
