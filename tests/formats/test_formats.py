"""What users stored with any release must open whole in this one."""

import json
import re

import mlflow.pyfunc
import numpy as np
import pandas as pd
import pytest

from rockburst import load_model
from rockburst.app.cli import main
from rockburst.store.errors import UnsuitableMachine
from rockburst.store.formats import FORMAT
from rockburst.store.migration import calibration_from_accuracy
from tests.formats.make import DATA, HERE, MODEL, PREDICT

GRADES = ["none", "light", "moderate", "strong"]
KEPT = "^(p_|grade$|russenes|wang|energy_index|brittleness|model)"


@pytest.fixture(params=range(1, FORMAT + 1))
def stored(request, unpack_store, monkeypatch):
    return unpack_store(request.param).enter(monkeypatch)


def test_its_champion_keeps_its_probabilities_and_takes_todays_plan(stored):
    assert main(list(map(str, PREDICT))) == 0
    expected, rows = (
        pd.read_json("expected.json").filter(regex=KEPT),
        pd.read_csv(HERE / "rows.csv"),
    )
    commanded, loaded = pd.read_json("answers.json"), load_model(MODEL)
    for answers in (commanded, mlflow.pyfunc.load_model(MODEL).predict(rows), loaded.answer(rows)):
        pd.testing.assert_frame_equal(answers[expected.columns].fillna(""), expected.fillna(""))
        assert answers["plan_for"].equals(commanded["plan_for"])
    chances = expected.filter(regex="^p_").to_numpy() @ loaded.model_.caution.calibration
    for risk in (0.2, 0.03):
        plans = loaded.answer(rows, risk)["plan_for"].map(GRADES.index)
        assert plans.tolist() == (chances.cumsum(axis=1) < 1 - risk).sum(axis=1).tolist()


def test_its_runs_are_ranked_and_reported(stored):
    (before,) = json.loads((stored.folder / "leaderboard.json").read_text())
    (now,) = json.loads(stored.run("experiments.leaderboard", "--format", "json").stdout)
    assert {key: now[key] for key in before} == pytest.approx(before)
    assert stored.run("experiments.report").returncode == 0
    assert "version 1 @challenger @champion" in stored.run("experiments.registry", "show").stdout


def test_its_run_can_be_repeated(stored):
    (run,) = stored.store.search("metrics.rps > 0")
    printed = stored.run("experiments.rerun", run.info.run_id).stdout
    then, now = map(float, re.search(r"^ *rps +(\S+) +(\S+)", printed, re.MULTILINE).groups())
    # The learners have changed a little since, but the cases and the folds have not.
    assert now == pytest.approx(then, rel=0.2) and "The scores" in printed


def test_its_champions_recipe_is_refitted_for_a_new_contest(stored):
    stored.sweep("learner=lr", "protocol.seed=1", "promotion.confidence=0.999", base=DATA)
    contest = stored.store.search("params.`protocol.seed` = '1' and metrics.rps > 0")
    assert sorted(run.data.params["learner"] for run in contest) == ["lr", "ordinal"]
    # The refit replaces the champion unless that was made by today's code.
    card = load_model(MODEL).model_.card
    assert (card["params"]["learner"], card["format"]) == ("ordinal", FORMAT)


def test_a_format_1_model_that_was_too_sure_is_softened_to_its_accuracy():
    certain = np.eye(4)[[0, 1, 2, 3] * 80]
    assert np.diag(calibration_from_accuracy(certain, 0.45, 320)).mean() == pytest.approx(
        0.45, abs=0.01
    )
    assert np.array_equal(calibration_from_accuracy(0.1 + 0.6 * certain, 0.68, 320), np.eye(4))


def test_an_old_model_that_would_answer_differently_is_refused(unpack_store, monkeypatch):
    for number, name, keys in ((1, "check.json", []), (2, "card.json", ["check"])):
        (file,) = unpack_store(number).enter(monkeypatch).folder.rglob(name)
        check = content = json.loads(file.read_bytes())
        for key in keys:
            check = check[key]
        check["probabilities"][0][0] += 1e-5
        file.write_text(json.dumps(content))
        with pytest.raises(UnsuitableMachine, match=r"needs Python 3.11 .* probabilities differ"):
            load_model(MODEL)


def test_a_format_1_model_away_from_its_run_is_held_to_its_training_accuracy(unpack_store):
    (file,) = unpack_store(1).folder.rglob("card.json")
    load_model(file.parents[2])
    card = json.loads(file.read_bytes())
    card["metrics"]["train_accuracy"] += 0.03
    file.write_text(json.dumps(card))
    with pytest.raises(UnsuitableMachine, match="probabilities differ"):
        load_model(file.parents[2])
