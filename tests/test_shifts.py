"""Warnings for shifts, from the table to the answer, on simulated shifts."""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from mlflow import MlflowClient

from rockburst.app.cli import main
from rockburst.cases.simulated import simulated_shifts

PAGE = Path(__file__).parents[1] / "docs" / "shifts.md"
TABLE = ("task=table", "data=file", "task.target=bump", "task.grades=[0,1]", "workers=1")
MODEL = "models:/rockburst-simulated_shifts@champion"


@pytest.fixture(scope="module")
def followed(new_workspace):
    """A workspace in which the manual's page has been followed, and what each command printed."""
    workspace, printed = new_workspace(), []
    programs = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    variables = {"PATH": programs, "MLFLOW_TRACKING_URI": workspace.uri}
    blocks = re.findall(r"```sh\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL)
    for line in "".join(blocks).replace("\\\n", "").splitlines():
        match shlex.split(line):
            case ["python", "-m", module, *arguments]:
                done = workspace.run(module, *arguments)
            case _:
                options = {"cwd": workspace.folder, "capture_output": True, "text": True}
                done = subprocess.run(line, shell=True, env=os.environ | variables, **options)
        assert done.returncode == 0, done.stderr
        printed.append(" ".join(f"{done.stdout} {done.stderr}".split()))
    return workspace, printed


@pytest.fixture
def sweep(workspace):
    def sweep(shifts, *arguments, inputs="energy,pulses,noise"):
        shifts.to_csv("shifts.csv", index=False)
        base = (*TABLE, "data.path=shifts.csv", f"task.inputs=[{inputs}]")
        return " ".join(workspace.sweep(*arguments, base=base).promotion)

    return sweep


def test_a_planted_cause_is_found_and_promoted(followed, monkeypatch):
    workspace, (_, swept, *_) = followed
    workspace.enter(monkeypatch)
    client = MlflowClient()
    version = client.get_model_version_by_alias("rockburst-simulated_shifts", "champion")
    run = client.get_run(version.run_id).data
    assert run.params["protocol"] == "time" and "ordered by the dates in 'date'" in swept
    assert run.metrics["importance.energy"] > 5 * abs(run.metrics["importance.pulses"])
    assert run.metrics["hit_rate"] > 2 * run.metrics["false_alarm_rate"] > 0


def test_the_report_draws_the_forward_test_and_its_risks_agree_with_the_run(followed, monkeypatch):
    followed[0].enter(monkeypatch)
    assert Path("paper/forecast-and-outcomes-in-order.png").exists()
    assert Path("paper/precision-recall-curve.png").exists()
    files = {path.stem: path for path in sorted(Path("paper").rglob("*.csv"))}
    by_risk = pd.read_csv(files["hits-against-false-alarms"], index_col="risk")
    version = MlflowClient().get_model_version_by_alias("rockburst-simulated_shifts", "champion")
    metrics = MlflowClient().get_run(version.run_id).data.metrics
    assert by_risk.loc[0.2].to_dict() == pytest.approx({name: metrics[name] for name in by_risk})
    assert by_risk["hits"].is_monotonic_decreasing and by_risk["hits"].nunique() > 5
    tests = pd.read_csv(files["forward-against-shuffled"], index_col="test")
    assert tests.loc["forward", "RPS"] == pytest.approx(metrics["rps"])
    assert tests.loc["forward", "baseline's RPS"] == pytest.approx(metrics["frequency_rps"])
    assert tests.loc["shuffled", "gain"] > tests.loc["forward", "gain"] > 0


def test_tomorrows_answer_quotes_the_forward_record_in_hits_and_false_alarms(followed):
    answer = followed[1][-1]
    for words in ("tested forward", "cases of grade 1", "hits: ", "misses: ", "false alarms: "):
        assert words in answer
    assert "right for" not in answer and not re.search(r" 0% 1% ", answer)


def test_later_shifts_are_scored_in_blocks_against_the_recent_frequency(
    followed, monkeypatch, capfd
):
    followed[0].enter(monkeypatch)
    later = simulated_shifts(400, seed=1)
    later[::-1].to_csv("later.csv", index=False)
    later.to_csv("rising.csv", index=False)
    cards = []
    for name in ("later.csv", "rising.csv"):
        assert main(["score", name, "--model", MODEL, "--format", "json"]) == 0
        cards.append(json.loads(capfd.readouterr().out))
    card, rising = cards
    assert card["resampled"] == "block" and card["hits"] + card["misses"] == later["bump"].sum()
    assert card["guess"]["rps"] == pytest.approx(rising["guess"]["rps"])
    assert card["seen"] < 4  # Many of these shifts are nearly equal to one that it was trained on.
    low, high = card["intervals"]["hit_rate"]
    assert low < card["hit_rate"] < high
    assert main(["score", "later.csv", "--model", MODEL]) == 0
    assert re.search("hits +misses +false alarms", capfd.readouterr().out)


def test_a_drifting_rate_with_no_cause_promotes_nothing_however_it_is_swept(sweep):
    shifts = simulated_shifts(2000, cause=False)
    assert "nothing was promoted" in sweep(shifts, "learner=lr,nb")
    assert "nothing was promoted" in sweep(shifts, "learner=nb", "protocol.learning=true")
    # A shuffled test takes the drift for skill, and only the doubt keeps it from the engineers.
    undated = sweep(shifts.drop(columns="date"), "learner=nb", "protocol.repeats=1")
    assert "nothing was promoted" in undated and "Neighbouring rows" in undated
    (run,) = MlflowClient().search_runs(["1"], "params.protocol = 'case'")
    assert run.data.metrics["rps"] < run.data.metrics["frequency_rps"]


def test_a_model_that_never_warns_is_not_promoted_and_no_tie_picks_the_risk(sweep):
    shifts = simulated_shifts(600).sample(frac=1, random_state=0).drop(columns="date")
    shuffled = ("learner=lr", "protocol=case", "protocol.repeats=1")
    silent = sweep(shifts, *shuffled, "learner.lr.params.C=0.0001", "caution.risk=0.45")
    assert "nothing was promoted" in silent and "warns of 0%" in silent
    risks = sweep(shifts, *shuffled, "caution.risk=0.05,0.2")
    assert "nothing was promoted" in risks and "that choice is yours" in risks


def test_a_worse_grade_that_is_commoner_than_the_risk_gives_a_model_or_the_risk_that_would(sweep):
    rng = np.random.default_rng(0)
    energy = rng.normal(size=400)
    cases = pd.DataFrame({"energy": energy, "bump": (rng.logistic(size=400) < 0.6 + energy) * 1})
    arguments = ("learner=lr", "protocol.repeats=1")
    refused = sweep(cases, *arguments, "caution.risk=0.1", inputs="energy")
    advice = re.search(r"With (caution\.risk=0\.\d+)", refused)[1]
    assert "the champion is now" in sweep(cases, *arguments, advice, inputs="energy")
