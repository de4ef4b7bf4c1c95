import re

import pytest

from experiments.config.grid import read_grid
from rockburst.errors import UserError


def learner(point):
    return point.recipe.members[0].learner


@pytest.mark.parametrize(
    ("pool", "members"),
    [
        ("ensembles", "rf,lightgbm,xgboost,catboost"),
        ("basics", "dt,knn,svm,lr,lda,mlp,gp,nb"),
        ("all12", "rf,lightgbm,xgboost,catboost,dt,knn,svm,lr,lda,mlp,gp,nb"),
        ("shallow11", "dt,svm,knn,gp,nb,qda,gb,xgboost,rf,et,lightgbm"),
        ("[nb,rf]", "nb,rf"),
    ],
)
def test_a_pool_has_its_members(points, pool, members):
    (point,) = points(f"learner={pool}")
    assert point.params["learner.members"] == members


def test_a_swept_parameter_reaches_its_learner_alone_and_names_the_run(points):
    two, three, other = points("learner=dt,nb", "learner.dt.params.max_depth=2,3")
    assert [learner(point).params["max_depth"] for point in (two, three)] == [2, 3]
    assert (two.name, other.name) == ("dt/none/none/m1 dt.max_depth=2", "nb/none/none/m1")


def test_the_seed_changes_the_run_but_neither_its_recipe_nor_its_folds(points):
    one, other = points("seed=0,1", "+learner.rf.params.random_state=${seed}")
    assert (one.params["rf.random_state"], other.params["rf.random_state"]) == ("0", "1")
    assert one.key != other.key
    assert (one.recipe_key, one.comparison) == (other.recipe_key, other.comparison)


def test_a_users_value_wins_over_a_papers(points):
    changes = ("learner.knn.params.n_neighbors=7", "learner.knn.scale=true", "seed=2")
    knn, catboost = points("learner=knn,catboost", "tuning=paper_ensembles", *changes)
    assert (learner(knn).params, learner(knn).scale) == ({"n_neighbors": 7}, True)
    assert "random_seed" not in learner(catboost).params
    assert learner(catboost).params["iterations"] == 1900


def test_a_parameter_that_is_given_a_value_is_not_searched(points):
    (point,) = points("tuning=tpe", "tuning.trials=4", "learner.rf.params.min_samples_leaf=9")
    assert list(point.recipe.members[0].tuning.space) == ["max_features"]
    assert point.params["rf.min_samples_leaf"] == "9"
    assert point.params["tuning.search"] == "optuna.samplers.TPESampler"
    assert point.params["tuning.trials"] == "4"
    assert point.params["tuning.space.rf.max_features"] == "{low:0.2,high:1.0}"


def test_an_inheriting_file_keeps_the_rest_and_wins_over_a_paper(points, mine):
    flag = mine(learner__deep="defaults: [rf, _self_]\nrf: {params: {max_depth: 3}}")
    own, papers = points(*flag, "learner=deep", "tuning=none,paper_ensembles")
    assert own.name == "deep/none/none/m1" and learner(own).seed_param == "random_state"
    assert learner(own).params == {"n_estimators": 100, "min_samples_leaf": 2, "max_depth": 3}
    assert learner(papers).params == {"max_depth": 3, "min_samples_leaf": 3, "min_samples_split": 9}


def test_pools_may_share_a_learner_but_not_two_forms_of_it(points, mine):
    (point,) = points("learner=[ensembles,rf]", "tuning=tpe")
    assert list(point.recipe.members[0].tuning.space) == ["min_samples_leaf", "max_features"]
    flag = mine(learner__deep="defaults: [rf, _self_]\nrf: {params: {max_depth: 3}}")
    with pytest.raises(UserError, match="holds rf once"):
        points(*flag, "learner=[rf,deep]")


def test_a_mapping_is_merged_into_its_option_unless_the_old_one_is_deleted(points):
    space = ("~learner.rf.space", "+learner.rf.space={max_depth:[2,3]}")
    (point,) = points("tuning={trials:3}", "tuning=tpe", *space)
    tuning = point.recipe.members[0].tuning
    assert (tuning.trials, tuning.space) == (3, {"max_depth": [2, 3]})


def test_params_say_all_that_is_fitted_and_nothing_else(points):
    changes = ("sampler.k_neighbors=3", "+fusion.meta_params.C=2", "caution.risk=0.1")
    (point,) = points("sampler=smote", "fusion=stack_lr", "features=m6", *changes)
    expected = {
        "features.names": "sigma_theta,sigma_c,sigma_t,stress_ratio,brittleness",
        "sampler.class": "imblearn.over_sampling.SMOTE",
        "sampler.k_neighbors": "3",
        "fusion.meta": "lr",
        "fusion.meta.C": "2",
        "caution.risk": "0.1",
        "task": "design",
        "data.rows": "160",
    }
    assert expected.items() <= point.params.items()
    assert not [key for key in point.params if key.startswith("tuning.")]


def test_local_cases_make_another_run_on_the_same_leaderboard(points):
    plain, local = points("protocol.local_cases=[],[10,5]")
    assert local.protocol.local_cases == (5, 10)
    assert plain.key != local.key and plain.comparison == local.comparison


def test_a_file_with_no_sites_is_tested_by_rock(simulated, tmp_path):
    simulated.rows[list(simulated.columns)].to_csv(path := tmp_path / "my cases.csv", index=False)
    (point,) = read_grid(["data=file", f"data.path={path}", "data.grades=0-3"]).points
    assert point.params["protocol"] == "rock"
    assert point.dataset.model_name == "rockburst-my-cases"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("learner=xgbost", "Did you mean xgboost?"),
        ("fusion=stack_basics", "not a pool"),
        ("protocol.repeat=2", "Did you mean protocol.repeats?"),
        ("protocol.folds=1", "protocol.folds must be greater than or equal to 3, not 1"),
        ("seed=true", "seed must be a number"),
        ("registry.name=a,b", "one value"),
        ("data.rows=12", "has 12 distinct cases"),
        ("seed=range(1000) protocol.seed=range(1000)", "the limit is 100,000"),
        ("seed=range(1e12)", "the limit is 100,000"),
        ("tuning.trials=5", "no learner is searched"),
        ("tuning=tpe learner=ordinal_logit", "has no `space` to search"),
        ("learner.rf.shallow.params.bootstrap=true", "it needs tuning=paper_shallow"),
        ("tuning=tpe learner.rf.space.max_features.low=2", "must give max_features"),
        ("+sampler.k_neighbors=3", "there is no sampler"),
        ("fusion=stack_lr learner.lr.params.C=2", "+fusion.meta_params"),
        ("protocol.local_cases=[5] protocol=rock", "needs protocol=site"),
        ("+promotion.at_least.acuracy=0.5", "no run has that metric. Did you mean accuracy?"),
        ("+promotion.at_least.test_rps=1", "nothing is chosen by data.test"),
        ("cluster.jobs=2", "without a launcher"),
        ("hydra.job.chdir=true", "without a launcher"),
        ("hydra.searchpath=[]", "--config-dir"),
        ("~sampler", "cannot be left out"),
        ("seed=${sead}", "seed: Interpolation key 'sead' not found"),
    ],
)
def test_a_slip_is_named(points, arguments, message):
    with pytest.raises(UserError, match=re.escape(message)):
        points(*arguments.split())


@pytest.mark.parametrize(
    ("group", "text", "message"),
    [
        ("features", "names: [wet]\noutliers: iqr", "features.outliers (in features=own)"),
        ("features", "names: [wet", "own.yaml"),
        ("learner", "own: {_target_: a.B, max_depth: 1}", "learner.own.params.max_depth?"),
        ("learner", "_target_: a.B", "must have a learner's name"),
        ("learner", "defaults: [own]", "names itself"),
        ("tuning", "defaults: [none, _self_]\ntrials: 5", "(in tuning/own.yaml) has no effect"),
        ("data", "kind: published\nrows: 9", "data.rows with data=own"),
        ("experiment", "grids: [{workers: [1, 2]}]", "workers takes one value"),
        ("experiment", "grids: [{hydra/launcher: basic}]", "a point cannot set hydra"),
        ("experiment", "defaults: [override /learner: lr]", "very first line must be"),
        ("experiment", "seed: 3", "# @package _global_"),
        ("experiment", "grids: [{lerner: rf}]", "(in experiment/own.yaml) has no effect"),
        ("experiment", "# @package _global_\nlearner: {lr: {scale: true}}", "lr is not among"),
        ("experiment", "# @package _global_\nhydra: {callbacks: {a: 1}}", "callbacks"),
    ],
)
def test_a_slip_in_a_file_is_named(mine, group, text, message):
    with pytest.raises(UserError, match=re.escape(message)):
        read_grid([*mine(**{f"{group}__own": text}), f"{group}=own"])
