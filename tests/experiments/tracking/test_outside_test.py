import json
from math import isnan

import pandas as pd
import pytest

from experiments.tracking.store import model_of
from rockburst.app.cli import main
from rockburst.cases.simulated import simulated_rows
from rockburst.errors import UserError

LEARNERS = "learner=lr,knn"


@pytest.fixture(scope="module")
def swept(new_workspace):
    """A sweep with no test file, and two files: one that has ten training cases, and one not."""
    workspace = new_workspace()
    fresh = simulated_rows(60, seed=5).drop(columns="source")
    mixed = pd.concat([fresh, simulated_rows(160, seed=0)[:10].drop(columns="source")])
    fresh.to_csv(workspace.folder / "fresh.csv", index=False)
    mixed.to_csv(workspace.folder / "mixed.csv", index=False)
    return workspace, workspace.sweep(LEARNERS)


def test_reused_runs_get_the_scores_of_the_score_command(swept, monkeypatch, capfd):
    workspace, before = swept
    store = workspace.enter(monkeypatch).store
    assert sorted(workspace.sweep(LEARNERS, "data.test=mixed.csv").runs) == sorted(before.runs)
    assert "Tested on the 70 cases of mixed.csv" in " ".join(capfd.readouterr().out.split())
    assert len(store.client.search_model_versions()) == 1
    for run in store.runs(before.runs):
        main(["score", "mixed.csv", "--model", f"models:/{model_of(run)}", "--format", "json"])
        card = json.loads(capfd.readouterr().out)
        assert run.data.tags["test_file"] == "mixed.csv"
        assert card["seen"] == 10
        for name in ("cases", "seen", "accuracy", "qwk", "rps", "plan_covers"):
            assert run.data.metrics[f"test_{name}"] == pytest.approx(card[name])
        assert run.data.metrics["test_unseen_rps"] == pytest.approx(card["unseen_cases"]["rps"])


def test_no_score_of_an_earlier_file_stays(swept, monkeypatch):
    workspace, before = swept
    for name in ("mixed", "fresh"):
        workspace.sweep(LEARNERS, f"data.test={name}.csv")
    for run in workspace.enter(monkeypatch).store.runs(before.runs):
        assert (run.data.tags["test_file"], run.data.metrics["test_cases"]) == ("fresh.csv", 60)
        assert isnan(run.data.metrics["test_seen_rps"])


def test_two_test_files_in_one_sweep_are_refused(swept):
    with pytest.raises(UserError, match=r"data\.test takes one file"):
        swept[0].sweep(LEARNERS, "data.test=fresh.csv,mixed.csv")
