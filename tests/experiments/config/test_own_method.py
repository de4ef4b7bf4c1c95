"""A researcher's own search and preprocessing, from the command line to a served model."""

import json
import re
from pathlib import Path

import pandas as pd
import pytest

from experiments.compute.cache import Cache
from experiments.config.classes import check_classes
from rockburst.errors import UserError
from rockburst.store.loading import open_model

OWN = """
import numpy as np
from sklearn.preprocessing import MinMaxScaler

def scatter(objective, bounds, budget, seed, spread=1.0):
    for position in np.random.default_rng(seed).uniform(0, spread, (budget, len(bounds))):
        objective(position)

class Counted(MinMaxScaler):
    def fit(self, X, y=None):
        with open("fitted", "a") as file:
            file.write(".")
        return super().fit(X, y)
"""


@pytest.fixture
def own(tmp_path, monkeypatch):
    (tmp_path / "own_method.py").write_text(OWN)
    monkeypatch.syspath_prepend(tmp_path)


def test_a_run_logs_its_search_and_its_steps_and_its_model_answers(workspace, own):
    search = ("tuning=tpe", "tuning.search._target_=own_method.scatter", "tuning.trials=3")
    steps = ("preprocess=[outliers,log,pca]", "preprocess.outliers.params.contamination=0.05")
    never = "+promotion.at_least.accuracy=1.1"
    ids = workspace.sweep("learner=lr", *search, *steps, never).runs
    (run,) = workspace.store.runs(ids)

    def table(name):
        path = workspace.store.client.download_artifacts(run.info.run_id, name)
        return pd.DataFrame(**json.loads(Path(path).read_bytes()))

    params, trials, record = run.data.params, table("trials.json"), table("preprocessing.json")
    assert run.info.run_name.startswith("lr/none/none/m1/tpe/outliers+log+pca ")
    assert params["tuning.search"] == "own_method.scatter"
    assert params["preprocess.outliers.contamination"] == "0.05"
    best = trials.loc[trials["rps"].idxmin()]
    assert len(trials) == 3 and "preprocess.outliers.contamination" not in trials
    for name in ("C", "preprocess.pca.n_components"):
        assert float(params[f"lr.{name}"]) == pytest.approx(best[name])
    assert record["step"].tolist() == ["outliers", "log", "pca"]
    assert record["rows_dropped"].tolist() == [8, 0, 0]
    assert len(table("predictions.json")) == 160  # outliers are scored too

    model = open_model(f"models:/{run.outputs.model_outputs[0].model_id}").model
    assert model.predict(model.cases[list(model.used)][:2])["grade"].all()


def test_learners_share_the_fitted_steps_of_each_training_set(points, own, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    compute = Cache(tmp_path / "cache").computer()
    step = ("preprocess=log", "preprocess.log._target_=own_method.Counted")
    for point in points("learner=lr,nb", *step, "protocol.repeats=1", "protocol.folds=3"):
        compute(point.evaluation())
    assert (tmp_path / "fitted").read_text() == "." * 7  # three folds: 3 + 3 + 1


def test_only_the_runs_that_use_a_step_have_it_in_their_names(points):
    swept = points("learner=lr", "preprocess=none,pca", "preprocess.pca.params.n_components=2")
    assert [point.name for point in swept] == [
        "lr/none/none/m1",
        "lr/none/none/m1/pca pca.n_components=2",
    ]


def test_a_file_may_name_a_chain_and_a_step_gives_a_search_something_to_do(points, mine):
    flag = mine(preprocess__usual="defaults: [outliers, select]")
    (point,) = points(*flag, "preprocess=usual", "learner=wang", "tuning=genetic")
    (member,) = point.recipe.members
    assert [step.name for step in member.preprocess] == ["outliers", "select"]
    assert list(member.tuning.space) == ["preprocess.outliers.contamination", "preprocess.select.k"]


def test_a_preprocessed_model_does_not_take_a_papers_name(points):
    study = ("experiment=kmsorf", "protocol=site", "preprocess=none,log")
    assert [bool(point.tags) for point in points(*study)] == [True, False]


def test_halving_can_be_turned_off_for_a_fair_comparison(points):
    swept = points("learner=lr", "tuning=random,genetic", "tuning.halving=true,false")
    assert [point.recipe.members[0].tuning.halving for point in swept] == [True, False, False]


def test_every_shipped_step_and_search_passes_the_checks(points):
    check_classes(points("learner=lr", "preprocess=glob(*)", "tuning=none,random,tpe,genetic"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("preprocess=pcaa", "Did you mean pca?"),
        ("preprocess=[pca,log,pca]", "names pca twice"),
        ("preprocess=pca +preprocess.pca.params.components=2", "Did you mean n_components?"),
        ("preprocess=pca preprocess.pca.params.n_components=-1", "'n_components' parameter"),
        ("preprocess=pca +preprocess.pca.n_components=2", "preprocess.pca.params.n_components?"),
        ("preprocess=log +preprocess.pca.params.n_components=2", "Its steps are log"),
        ("preprocess=pca preprocess.pca.space.n_components.low=0.7", "no learner is searched"),
        ("preprocess=log preprocess.log._target_=sklearn.svm.SVC", "needs `transform`"),
        ("tuning=genetic tuning.trials=5", "would be a random search"),
        ("tuning=tpe tuning.halving=false", "only a random search"),
        ("tuning=tpe +tuning.search.startup_trials=2", "Did you mean n_startup_trials?"),
        ("tuning=tpe tuning.search._target_=sklearn.svm.SVC", "no sampler of Optuna's"),
        ("tuning=tpe tuning.search._target_=own_method.absent", "cannot import"),
        ("tuning=genetic tuning.search._target_=own_method.scatter", "population_size"),
    ],
)
def test_a_slip_in_a_step_or_a_search_is_named(points, own, arguments, message):
    with pytest.raises(UserError, match=re.escape(message)):
        check_classes(points("learner=lr", *arguments.split()))
