import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score, cohen_kappa_score, confusion_matrix

from rockburst.app.cli import main
from rockburst.app.scorecard import answer_as_tested
from rockburst.cases.outside import read_outside
from rockburst.cases.simulated import simulated_rows
from rockburst.store.loading import open_model
from rockburst.tables.options import ReadOptions

GRADES = ["none", "light", "moderate", "strong"]
FRESH = simulated_rows(80, seed=5).drop(columns="source")


@pytest.fixture
def score(champion, tmp_path, capfd):
    def score(rows, *options, status=0):
        rows.to_csv(tmp_path / "test.csv", index=False)
        assert main(["score", str(tmp_path / "test.csv"), "--model", champion, *options]) == status
        printed = capfd.readouterr()
        return json.loads(printed.out) if "json" in options else printed

    return score


@pytest.fixture(scope="module")
def model(champion):
    return open_model(champion).model


def test_the_scores_are_those_of_the_models_answers(score, model):
    card, answers = score(FRESH, "--format", "json"), model.predict(FRESH)
    truth = FRESH["grade"]
    grade, plan = (answers[name].map(GRADES.index) for name in ("grade", "plan_for"))
    stated = answers[[f"p_{name}" for name in GRADES]].to_numpy().cumsum(axis=1)
    assert card["cases"] == 80
    assert card["accuracy"] == pytest.approx(accuracy_score(truth, grade))
    assert card["qwk"] == pytest.approx(cohen_kappa_score(truth, grade, weights="quadratic"))
    assert card["rps"] == pytest.approx(((stated - np.eye(4)[truth].cumsum(1))[:, :3] ** 2).mean())
    assert card["plan_covers"] == pytest.approx((truth <= plan).mean())
    assert card["confusion"] == confusion_matrix(truth, grade).tolist()
    for name in ("accuracy", "qwk", "rps", "plan_covers"):
        low, high = card["intervals"][name]
        assert low < card[name] < high
    russenes = answers["russenes"].map(GRADES.index)
    assert card["criteria"]["russenes"]["accuracy"] == pytest.approx((russenes == truth).mean())
    commonest = model.cases["grade"].mode()[0]
    assert card["guess"]["accuracy"] == pytest.approx((truth == commonest).mean())


def test_cases_that_it_was_trained_on_or_nearly_are_scored_apart(score, model):
    trained = model.cases[list(FRESH)]
    rounded = trained[10:20].round({"sigma_theta": 0, "sigma_c": 0, "sigma_t": 0})
    same_rock = trained[20:30].assign(sigma_theta=trained["sigma_theta"] * 1.4)
    alone = score(FRESH, "--format", "json")
    card = score(pd.concat([trained[:10], rounded, same_rock, FRESH]), "--format", "json")
    assert (card["cases"], card["seen"]) == (110, alone["seen"] + 30)
    assert alone["seen"] <= 1
    assert card["unseen_cases"]["rps"] == pytest.approx(alone["unseen_cases"]["rps"])


def test_a_models_own_cases_are_called_no_test(score, model):
    printed = score(model.cases[list(FRESH)])
    assert "160 case(s) that are no test" in printed.out
    assert "new to the model" not in printed.out
    assert "SIMULATED" in printed.err


def test_several_models_are_scored_on_the_same_rows(score, champion):
    first, second = score(FRESH, "--model", champion, "--format", "json")
    assert first == second


def test_a_wrong_row_is_listed_and_the_others_are_scored(score):
    rows = FRESH[:6].astype({"grade": object}).assign(wet=None, grade="light")
    rows.loc[0, "sigma_c"], rows.loc[1, "grade"] = -1, None
    printed = score(rows, status=1)
    assert "the 4 graded cases" in printed.out
    assert "Wet rule" not in printed.out
    assert "row 2, sigma_c" in printed.err
    assert "No grade, so not scored: row 3" in printed.err


def test_a_model_that_was_tested_as_it_learned_learns_from_earlier_dates_alone(model, tmp_path):
    params = {"protocol": "time", "protocol.learning": "True", "protocol.gap": "2"}
    learner = replace(model, card=model.card | {"params": params})
    rows = FRESH[:20].assign(date=pd.date_range("2026-01-01", periods=20))

    def answered(rows):
        rows[::-1].to_csv(tmp_path / "later.csv", index=False)
        table = read_outside(tmp_path / "later.csv", model.reading, ReadOptions())
        return answer_as_tested(learner, table).probabilities[::-1]

    regraded = rows.assign(grade=rows["grade"].where(rows.index < 10, 3 - rows["grade"]))
    differs = (answered(rows) != answered(regraded)).any(axis=1)
    assert np.flatnonzero(differs).tolist() == list(range(13, 20))
