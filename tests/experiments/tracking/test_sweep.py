import json
import re

import mlflow
import numpy as np
import pandas as pd
import pytest

from experiments.tracking.lookup import model_card
from experiments.tracking.record import find_sweep
from experiments.tracking.store import model_of, task_of
from rockburst.errors import UserError
from tests.conftest import SMALL

POOL = "learner=[lda,dt]"
GRID = (POOL, "fusion=vote_f1,stack_lr", "sampler=none,smote")
TUNED = ("tuning=tpe", "tuning.trials=2", "tuning.folds=2")
PARAMS = {"data", "sampler", "learner", "fusion", "features", "tuning", "protocol", "seed"}
METRICS = {
    *("train_accuracy", "accuracy", "precision", "recall", "f1", "kappa", "qwk", "rps"),
    *("log_loss", "strong_recall", "under_by_two", "over_by_two", "light_f1", "site_rps"),
    *("plan_strong_recall", "range_coverage", "importance.wet", "weight.lda", "weight.dt"),
}


@pytest.fixture(scope="module")
def swept(new_workspace):
    with pytest.MonkeyPatch.context() as patch:
        workspace = new_workspace().enter(patch)
        workspace.record = workspace.sweep(*GRID, *TUNED)
        workspace.runs = workspace.store.runs(workspace.record.runs)
        yield workspace


def test_each_point_is_a_child_of_one_parent(swept):
    assert len(swept.runs) == 4
    (parent,) = {run.data.tags["mlflow.parentRunId"] for run in swept.runs}
    assert find_sweep(swept.store, parent)[1] == swept.record
    assert "lda+dt/smote/stack_lr/m1/tpe" in {run.info.run_name.split()[0] for run in swept.runs}


def test_each_child_logs_its_params_scores_and_data(swept, simulated):
    for run in swept.runs:
        assert run.data.params.keys() >= PARAMS | {"dt.max_depth"}
        assert run.data.metrics.keys() >= METRICS
        assert run.inputs.dataset_inputs[0].dataset.digest == simulated.hash


def test_the_logged_tables_agree_with_the_scores(swept):
    for run in swept.runs:
        predictions, matrix, trials = (
            swept.store.client.load_table(run.info.experiment_id, f"{name}.json", [run.info.run_id])
            for name in ("predictions", "confusion", "trials")
        )
        accuracy = pytest.approx(run.data.metrics["accuracy"])
        assert np.mean(predictions["grade"] == predictions["truth"]) == accuracy
        assert np.trace(matrix.iloc[:, 1:]) / 160 == accuracy
        assert set(trials["member"]) == {"lda", "dt"}


def test_site_rps_steps_through_the_sites_and_ends_on_the_runs_own_score(swept):
    run = swept.runs[0]
    history = swept.store.client.get_metric_history(run.info.run_id, "site_rps")
    steps = [metric.value for metric in sorted(history, key=lambda metric: metric.step)]
    assert steps[:-1] == pytest.approx(swept.store.read_table(run, "sites.json")["rps"].tolist())
    assert run.data.metrics["site_rps"] == run.data.metrics["rps"]


def test_a_stack_logs_its_coefficients_by_member(swept):
    run = next(run for run in swept.runs if run.data.params["fusion"] == "stack_lr")
    assert "dt.p_strong.to_strong" in swept.store.read_json(run, "fusion.json")["coefficients"]


def test_each_model_gives_the_probabilities_of_the_object_that_was_scored(swept):
    for run in swept.runs:
        name = swept.store.client.get_logged_model(model_of(run)).name
        model = mlflow.pyfunc.load_model(f"runs:/{run.info.run_id}/{name}")
        check = model_card(swept.store.client.get_logged_model(model_of(run)).artifact_location)[
            "check"
        ]
        inputs = task_of(swept.store, run).input_names
        answers = model.predict(pd.DataFrame(check["inputs"], columns=inputs))
        assert np.allclose(answers.filter(regex="^p_"), check["probabilities"], atol=1e-9)
        assert model.metadata.signature and len(model.predict(model.input_example))


def test_a_models_requirements_are_pinned(swept):
    path = mlflow.pyfunc.get_model_dependencies(f"models:/{model_of(swept.runs[0])}")
    pins = np.loadtxt(path, str).tolist()
    assert all("==" in pin for pin in pins) and any("scikit-learn" in pin for pin in pins)


def test_repeating_fits_nothing_and_adds_nothing(swept, capsys):
    def contents():
        runs = {run.info.run_id for run in swept.store.search("")}
        return runs, len(swept.store.client.search_model_versions())

    before = contents()
    assert sorted(swept.sweep(*GRID, *TUNED).runs) == sorted(swept.record.runs)
    assert "4 already finished; 0 new fits" in capsys.readouterr().out
    assert contents() == before


def test_a_spreadsheet_runs_no_argument_of_a_past_sweep(workspace):
    workspace.sweep("+promotion.at_least.accuracy=1.1", "learner=nb", *SMALL, base=())
    listed = workspace.run("experiments.leaderboard", "--sweeps", "--format", "csv").stdout
    assert ",'+promotion.at_least" in listed


def test_the_leaderboard_gives_intervals_and_paired_gaps(swept):
    done = swept.run("experiments.leaderboard", "--format", "json")
    rows = json.loads(done.stdout)
    assert [row["rps"] for row in rows] == sorted(row["rps"] for row in rows)
    assert rows[0]["corrected_rps"] >= rows[0]["rps"] - 0.002
    for row in rows:
        assert row["rps_low"] < row["rps"] < row["rps_high"]
        assert row["rps_gap_low"] <= row["rps_gap"] <= row["rps_gap_high"]


def test_another_fusion_refits_no_member(swept, capsys):
    swept.sweep(POOL, "fusion=greedy", "protocol=site", "promotion.at_most.reversal=0", *TUNED)
    assert "0 already finished; 0 new fits" in capsys.readouterr().out


def test_a_learner_that_cannot_take_the_size_is_skipped_at_once(workspace, capsys):
    with pytest.raises(UserError, match="skipped: gp takes up to 5,000 cases, not 6,000"):
        workspace.sweep("learner=gp", "data.rows=6000")
    assert "0 new fits" in capsys.readouterr().out


def test_the_command_is_quiet_and_says_twice_that_data_is_simulated(workspace):
    learners = "learner=xgboost,lightgbm,catboost,mlp"
    small = ["data=simulated", "data.rows=80", "protocol=paper", "protocol.repeats=1"]
    done = workspace.run("experiments.run", "-m", learners, *small)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.count("SIMULATED") == 2
    assert re.search(r"LEAKY.*Nothing was promoted.*Next:", done.stdout, re.DOTALL)
    assert {path.name.partition(".")[0] for path in workspace.folder.iterdir()} == {
        "mlflow",
        "mlruns",
    }
