from collections import Counter
from functools import cache

import pytest

from experiments.config.grid import read_grid
from experiments.config.options import choices

SHALLOW11 = "dt svm knn gp nb qda gb xgboost rf et lightgbm"
GLOBAL = """# @package _global_
defaults: [override /learner: lr]
seed: 3
learner: {lr: {params: {C: 0.5}}}
hydra: {sweeper: {params: {features: "m1,raw"}}}
"""


@cache
def points(name, *arguments):
    return read_grid([f"experiment={name}", "data=simulated", *arguments]).points


@pytest.mark.parametrize("name", choices("experiment"))
def test_every_point_of_a_preset_can_be_planned_and_has_a_name_of_its_own(name):
    every = points(name, "protocol.repeats=1")
    assert all(point.evaluation().fits() for point in every)
    assert len({point.name for point in every}) == len(every)


def test_the_quickstart_varies_all_four_axes_and_is_what_m_alone_runs():
    quickstart = read_grid(["-m", "data=simulated"]).points
    assert len(quickstart) >= 48
    for axis in ("sampler", "learner", "fusion", "features"):
        assert len({point.params[axis] for point in quickstart}) > 1
    assert {"xgboost", "lightgbm", "catboost"} <= {point.params["learner"] for point in quickstart}


def test_the_command_line_replaces_an_axis_of_a_preset():
    narrowed = points("quickstart", "sampler=random_over")
    assert {point.params["sampler"] for point in narrowed} == {"random_over"}
    assert len({point.name for point in narrowed}) == len(narrowed)


def test_a_global_preset_chooses_options_sets_values_and_sweeps(mine):
    flag = mine(experiment__own=GLOBAL)
    assert [point.name for point in points("own", *flag)] == [
        "lr/none/none/m1 lr.C=0.5 seed=3",
        "lr/none/none/raw lr.C=0.5 seed=3",
    ]
    (point,) = points("own", *flag, "learner=nb", "features=m2", "seed=0")
    assert point.name == "nb/none/none/m2"


@pytest.mark.parametrize("protocol", ["site", "paper"])
def test_the_ensembles_study_has_the_papers_models_and_subsets(protocol):
    named = [p for p in points("ensembles") if p.tags and p.protocol.name == protocol]
    models = [p.tags["paper_name"] for p in named if p.labels["features"] == "m1"]
    assert sorted(models) == sorted(
        f"{kind}{number}"
        for kind, count in (("clf", 12), ("Stacking ", 35), ("Voting ", 18))
        for number in range(1, count + 1)
    )
    subsets = Counter(point.tags["paper_name"] for point in named)
    varied = ("clf1", "clf2", "clf3", "clf4", "Stacking 26", "Voting 15")
    assert {name: n for name, n in subsets.items() if n > 1} == dict.fromkeys(varied, 6)
    assert {point.protocol.repeats for point in named} == {10 if protocol == "paper" else 1}


def test_a_search_keeps_the_papers_names_and_uses_its_spaces():
    searched = points("ensembles", "tuning=random", "protocol=paper", "learner=rf")
    (forest,) = [p for p in searched if p.tags.get("paper_accuracy") == "0.8031"][:1]
    assert forest.tags["paper_name"] == "clf1"
    assert forest.recipe.members[0].tuning.space["max_depth"] == {"low": 10, "high": 100, "step": 5}


def test_the_ensembles_study_logs_no_setting_that_is_idle():
    (point,) = points(
        "ensembles", "learner=lightgbm", "fusion=none", "features=m1", "protocol=site"
    )
    assert not [key for key in point.params if key.startswith("tuning.") or "subsample" in key]


def test_another_sampler_makes_another_model_than_the_papers():
    assert not any(point.tags for point in points("ensembles", "sampler=none", "learner=rf"))


def test_the_shallow_study_has_eleven_learners_with_and_without_sampling():
    tested = {
        (p.labels["learner"], p.labels["sampler"]) for p in points("shallow", "protocol=site")
    }
    assert tested == {(one, s) for one in SHALLOW11.split() for s in ("none", "kmeans_smote")}


def test_the_shallow_study_normalises_only_where_it_follows_the_paper():
    for point in points("shallow", "learner=rf"):
        assert point.protocol.normalise == point.protocol.samples_first


def test_kmsorf_redoes_the_search():
    (point,) = points("kmsorf", "protocol=paper")
    tuning = point.recipe.members[0].tuning
    assert (tuning.trials, tuning.folds) == (50, 4) and "TPE" in tuning.search.target


def test_the_clean_split_tests_each_real_case_once_and_is_still_leaky():
    (point,) = [point for point in points("shallow", "learner=rf") if point.protocol.clean]
    (split,) = point.evaluation().splits
    assert split.real.all() and split.tests == (0, 1, 2, 3, 4)
    assert point.protocol.leaky and point.params["protocol"] == "paper"
