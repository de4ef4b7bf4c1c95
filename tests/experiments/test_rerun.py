"""A run can be repeated from the store alone."""

import json
import shutil

import numpy as np
import pytest

from rockburst.cases.simulated import simulated_rows

LEARNER = """
from sklearn.linear_model import LogisticRegression

class Sharper(LogisticRegression):
    def predict_proba(self, X):
        return super().predict_proba(X) ** 1.5
"""
OPTION = "mine:\n  _target_: mine.Sharper\n  scale: true\n  space: {tol: [0.1, 0.001]}\n"


@pytest.fixture(scope="module")
def stored(new_workspace):
    """A store with runs of a user's own data, config and module, which are all gone from disk."""
    workspace = new_workspace()
    cases = simulated_rows(120, seed=1).drop(columns="source", errors="ignore")
    cases = cases.assign(wet=cases["wet"] / 3, rock=np.resize(["shale", "granite", None], 120))
    cases.iloc[[*range(120), 5, 9]].to_csv(workspace.folder / "cases.csv", index=False)
    (workspace.folder / "own" / "learner").mkdir(parents=True)
    (workspace.folder / "own" / "learner" / "mine.yaml").write_text(OPTION)
    (workspace.folder / "mine.py").write_text(LEARNER)
    done = workspace.run(
        "experiments.run",
        *("-m", "--config-dir", "own", "data=file", "data.path=cases.csv", "task.extra=[rock]"),
        *("learner=[mine,dt]", "fusion=greedy", "sampler=smote", "features=all"),
        *("tuning=random", "tuning.trials=2", "protocol=site,time,paper", "protocol.folds=3"),
        "protocol.repeats=1",
    )
    assert done.returncode == 0, done.stdout + done.stderr
    for name in ("cases.csv", "mine.py"):
        (workspace.folder / name).unlink()
    shutil.rmtree(workspace.folder / "own")
    with pytest.MonkeyPatch.context() as patch:
        runs = list(workspace.enter(patch).store.search("metrics.rps > 0"))
    return workspace, {run.data.params["protocol"]: run for run in runs}


@pytest.mark.parametrize("protocol", ["site", "time", "paper"])
def test_the_scores_match_without_the_users_files(stored, protocol):
    workspace, runs = stored
    done = workspace.run("experiments.rerun", runs[protocol].info.run_id)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "The scores match" in done.stdout and "No library differs" in done.stdout
    assert "has changed" not in done.stdout


def test_it_says_which_scores_and_libraries_differ(stored, new_workspace, monkeypatch, tmp_path):
    workspace = new_workspace(shutil.copytree(stored[0].folder, tmp_path / "copy"))
    run = stored[1]["site"]
    workspace.enter(monkeypatch).store.client.log_metric(run.info.run_id, "log_loss", 9, step=1)
    for file in workspace.folder.rglob("card.json"):
        card = json.loads(file.read_bytes())
        assert {"optuna", "imbalanced-learn"} < {pin.split("==")[0] for pin in card["fitted_with"]}
        file.write_text(json.dumps(card | {"fitted_with": ["optuna==0.1"]}))
    done = workspace.run("experiments.rerun", run.info.run_id)
    assert done.returncode == 1 and "optuna: 0.1 then" in done.stdout
    assert "9.000000" in done.stdout and "The scores do not match: 1 of" in done.stdout


def test_anything_but_a_points_run_is_refused(stored):
    workspace, runs = stored
    parent = runs["site"].data.tags["mlflow.parentRunId"]
    assert "not a finished run of one point" in workspace.run("experiments.rerun", parent).stderr
    assert "The store has no run 'x" in workspace.run("experiments.rerun", "'x").stderr
