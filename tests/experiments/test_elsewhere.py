import json

import numpy as np
import pandas as pd
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import PredefinedSplit, cross_val_predict

import experiments
from experiments.tracking.record import find_sweep
from rockburst.errors import UserError
from tests.conftest import SMALL

TEST = (*SMALL, "protocol.repeats=2")
GRADES = ["none", "light", "moderate", "strong"]
NB, OWN = "nb/none/none/m1", "my lda (made elsewhere)"


@pytest.fixture(scope="module")
def cases():
    return experiments.folds(*TEST)


@pytest.fixture(scope="module")
def probabilities(cases):
    inputs = np.log(cases[["stress_ratio", "wet"]])
    return [
        cross_val_predict(
            LinearDiscriminantAnalysis(),
            inputs.fillna(inputs.median()),
            cases["grade"],
            cv=PredefinedSplit(cases[fold]),
            method="predict_proba",
        )
        for fold in ("fold_0", "fold_1")
    ]


@pytest.fixture(scope="module")
def logged(new_workspace, cases, probabilities):
    """A store with a perfect model and a real one from elsewhere, and then a sweep."""
    workspace = new_workspace()
    with pytest.MonkeyPatch.context() as patch:
        workspace.enter(patch)
        experiments.log_predictions("oracle", [np.eye(4)[cases["grade"]]] * 2, *TEST)
        experiments.log_predictions("my lda", probabilities, *TEST)
    return workspace, workspace.sweep("learner=nb,ordinal_logit", base=TEST)


def test_the_folds_and_the_scores_are_those_of_a_sweep(logged, cases, monkeypatch):
    workspace, record = logged
    store = workspace.enter(monkeypatch).store
    (run,) = (each for each in store.runs(record.runs) if each.info.run_name == NB)
    tests = [test for _, test in store.read_table(run, "predictions.json").groupby("repeat")]
    for repeat, test in enumerate(tests):
        assert test["fold"].tolist() == cases[f"fold_{repeat}"].tolist()
        assert test["sigma_c"].tolist() == pytest.approx(cases["sigma_c"].tolist())

    # Rows and columns in another order are put right by their labels.
    shuffled = [
        test.filter(like="p_").reset_index(drop=True).sample(frac=1).sort_index(axis=1)
        for test in tests
    ]
    board = experiments.log_predictions("copy", shuffled, *TEST).set_index("model")
    scores = ["rps", "accuracy", "qwk", "rps_low", "rps_high"]
    copy, own = (board.loc[name, scores].tolist() for name in ("copy (made elsewhere)", NB))
    assert copy == pytest.approx(own)


def test_a_model_made_elsewhere_leads_the_leaderboard_and_is_never_promoted(logged):
    workspace, record = logged
    done = workspace.run("experiments.leaderboard")
    assert done.returncode == 0 and "nan" not in done.stdout, done.stderr
    assert done.stdout.index("oracle (made elsewhere)") < done.stdout.index(NB)
    assert record.decisions[0]["champion"]["model"] == "ordinal_logit/none/none/m1"


def test_it_is_in_compare_and_in_the_report(logged):
    workspace, _ = logged
    done = workspace.run("experiments.compare", "my lda", NB, "--format", "json")
    assert json.loads(done.stdout)[0]["first"] == OWN, done.stderr
    done = workspace.run("experiments.report", "--run", "my lda")
    assert (done.returncode, done.stderr) == (0, "")
    page = (workspace.folder / "report.html").read_text("utf-8")
    assert f"The run: {OWN}" in page and "was fitted by another program" in page
    assert "The Friedman test" in page and NB in page


def test_logging_a_name_again_replaces_its_row(workspace, probabilities):
    experiments.log_predictions("mine", probabilities, *TEST)
    board = experiments.log_predictions("mine", np.full((2, 160, 4), 0.25), *TEST)
    assert len(board) == 1 and board["qwk"].item() == 0
    with pytest.raises(UserError):
        find_sweep(workspace.store)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda p: p[0], "protocol.repeats=1"),
        (lambda p: [each[1:] for each in p], r"160 rows.*\(159, 4\)"),
        (lambda p: [each[:, :3] for each in p], "none, light, moderate, strong"),
        (lambda p: [each.argmax(axis=1) for each in p], "a column for each grade"),
        (lambda p: [each * 100 for each in p], "sum to 1"),
        (lambda p: [p[0], np.vstack([p[1][:-1], [np.nan] * 4])], "repeat 1.*: 159"),
        (lambda p: [pd.DataFrame(each, range(1, 161), GRADES) for each in p], "lacks the cases 0"),
        (lambda p: [pd.DataFrame(each, columns=list("abcd")) for each in p], "do not name"),
        (lambda p: "probabilities.csv", "must be numbers"),
        (lambda p: None, "must be numbers"),
    ],
)
def test_wrong_probabilities_are_refused_before_anything_is_stored(
    workspace, probabilities, change, message
):
    with pytest.raises(UserError, match=message):
        experiments.log_predictions("mine", change(probabilities), *TEST)
    assert not (workspace.folder / "mlflow.db").exists()


@pytest.mark.parametrize(
    ("override", "message"),
    [("protocol=paper", "cannot be given"), ("protocol.seed=0,1", "several")],
)
def test_folds_that_another_program_cannot_use_are_refused(override, message):
    with pytest.raises(UserError, match=message):
        experiments.folds(*SMALL, override)
