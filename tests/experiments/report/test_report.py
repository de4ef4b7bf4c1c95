import shlex
import shutil
from xml.etree import ElementTree

import docx
import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn.metrics import f1_score, roc_auc_score

from experiments.report.findings import Findings
from experiments.report.sections import explanations, learning, methods
from experiments.selection.find_run import find_entry
from experiments.tracking.record import find_sweep
from experiments.tracking.store import model_of
from tests.conftest import SMALL

SUBSETS = "features.names=[stress_ratio,wet],[stress_ratio,brittleness,wet],[wet]"
FIGURES = {
    *("effect-of-features", "confusion-matrix-and-scores-by-grade", "roc-curves", "calibration"),
    *("learning-curve", "scores-after-a-sites-own-cases", "history-of-the-search"),
    *("permutation-importance", "shap-summary", "shap-dependence", "partial-dependence"),
    *(
        "friedman-test-and-critical-differences",
        "roc-curves-of-several-models",
        "grade-shares",
        "box-and-violin-plots",
        "correlation-map",
    ),
}


def report(workspace, *arguments):
    done = workspace.run("experiments.report", *arguments)
    assert (done.returncode, done.stderr) == (0, "")
    return workspace.folder / "report.html"


def findings(workspace, name=None):
    store = workspace.store
    (found,) = Findings.of(store, find_sweep(store)[1], name and find_entry(store, name))
    return found


@pytest.fixture(scope="module")
def exported(new_workspace):
    """A sweep of a user's own learner over three subsets, and its report exported to `paper`."""
    pytest.importorskip("shap")
    workspace = new_workspace()
    (learners := workspace.folder / "mine" / "learner").mkdir(parents=True)
    (learners / "own.yaml").write_text(
        "own: {_target_: sklearn.naive_bayes.GaussianNB, "
        "space: {var_smoothing: {low: 1.0e-9, high: 1.0, log: true}}}"
    )
    grid = (
        "learner=own",
        SUBSETS,
        "tuning=random",
        "tuning.trials=4",
        "protocol.local_cases=[2,5]",
    )
    sweep = workspace.run("experiments.run", "--config-dir", "mine", *SMALL, *grid, "workers=1")
    assert sweep.returncode == 0, sweep.stderr
    report(workspace, "--export", "paper", "--full")
    return workspace


def test_every_exported_figure_and_table_opens(exported):
    folder = exported.folder / "paper"
    assert {file.stem for file in folder.glob("*.pdf")} == FIGURES
    for name in FIGURES:
        assert (folder / f"{name}.pdf").read_bytes().startswith(b"%PDF")
        assert ElementTree.parse(folder / f"{name}.svg").getroot().tag.endswith("svg")
        with Image.open(folder / f"{name}.png") as picture:
            assert round(picture.info["dpi"][0]) == 300 and np.asarray(picture).std() > 0
    for file in folder.glob("*.csv"):
        (word,) = docx.Document(file.with_suffix(".docx")).tables
        latex = file.with_suffix(".tex").read_text("utf-8")
        assert len(pd.read_csv(file)) + 1 == len(word.rows) == latex.count(" \\\\\n") > 1


def test_each_subset_of_features_has_its_own_effect(exported):
    effect = pd.read_csv(exported.folder / "paper" / "effect-of-features.csv")
    board = pd.read_csv(exported.folder / "paper" / "leaderboard.csv")
    assert len({*effect["value"], *effect["against"]}) == 3
    assert effect["RPS difference"].tolist() == pytest.approx(board["rps_gap"][1:].tolist())


def test_the_scores_are_scikit_learns_and_the_curves_end_at_the_runs_own(exported, monkeypatch):
    reported, folder = findings(exported.enter(monkeypatch)).reported, exported.folder / "paper"
    truth, probabilities = reported.forecasts(reported.tests[0])
    scores = pd.read_csv(folder / f"{reported.role.split()[1]}.csv", index_col="score")["value"]
    macro_f1 = f1_score(truth, probabilities.argmax(axis=1), average="macro")
    assert scores["macro-F1"] == pytest.approx(macro_f1)
    assert scores["macro AUC"] == pytest.approx(
        roc_auc_score(truth, probabilities, multi_class="ovr")
    )
    curve = pd.read_csv(folder / "learning-curve.csv")
    assert len(curve) == 4 and curve["training sites"].is_monotonic_increasing
    assert curve["training sites"].dtype == int
    assert curve["RPS"].iloc[-1] == pytest.approx(reported.metric("rps"))
    local = pd.read_csv(folder / "scores-after-a-sites-own-cases.csv")["RPS"].tolist()
    assert local[:2] == pytest.approx(
        [reported.metric(f"local_2_rps{e}") for e in ("", "_unshown")]
    )


def test_the_exported_command_reruns_the_sweep_with_the_users_files(exported, new_workspace):
    methods = (exported.folder / "paper" / "methods.md").read_text("utf-8")
    assert "SIMULATED" in methods and "Epstein 1969. A scoring system" in methods
    elsewhere = new_workspace()
    shutil.copytree(exported.folder / "paper" / "rerun", elsewhere.folder, dirs_exist_ok=True)
    _, _, *command = shlex.split(methods.splitlines()[-1])
    again = elsewhere.run(*command)
    assert again.returncode == 0 and "0 new fits" in again.stdout, again.stderr


def test_what_is_slow_or_not_installed_says_how_to_get_it(exported, monkeypatch):
    reported = findings(exported.enter(monkeypatch)).reported
    (curve,) = learning.sections(reported, full=False)
    assert "--full" in curve.text and not curve.figure
    monkeypatch.setattr(explanations, "find_spec", lambda name: None)
    advice, dependence = explanations.sections(reported)
    assert "[explain]" in advice.text and dependence.figure


def test_a_leader_that_promotion_passed_over_is_not_the_winner(workspace):
    lifted = ("at_least.plan_covers", "at_most.reversal", "at_most.plan_reversal")
    grid = ("learner=lr,energy_index,nb", *(f"promotion.{limit}=null" for limit in lifted))
    first = workspace.sweep(*grid)
    leader, *others = findings(workspace).boards[0].entries
    limit = max(entry.mean("range_width") for entry in others)
    assert leader.mean("range_width") < limit and first.decisions
    workspace.sweep(*grid, f"+promotion.at_least.range_width={limit}")
    reported = findings(workspace).reported
    assert reported.role == "The winner" and reported.entry.name != leader.name
    assert f"{leader.name} ranks higher, but was passed over" in reported.standing
    store, run = workspace.store, reported.entry.run
    tags = store.client.get_model_version_by_alias("rockburst-demo", "challenger").tags
    text = " ".join(methods.paragraphs(reported, titles=[]))
    assert f"had an RPS of {float(tags['rps']):.3f}" in text
    assert f"these are {float(tags['corrected_rps']):.3f}" in text
    assert b"Permutation importance" in store.read(run, "pictures.svg")
    parent, _ = find_sweep(store)
    assert f"{parent.info.run_id}/artifacts/report.html" in parent.data.tags["mlflow.note.content"]

    workspace.sweep(*grid, "+promotion.at_least.accuracy=0.999")
    reported = findings(workspace).reported
    assert (reported.role, reported.entry.name) == ("The leader", leader.name)
    assert "nothing was promoted" in reported.standing
    assert findings(workspace, others[-1].name).reported.standing.startswith("It ranks 3 of 3")


def test_any_run_of_any_table_is_shown_and_the_users_names_stay_text(workspace, browse):
    rng, name = np.random.default_rng(0), "<i id=own>$x_$.csv"
    load, kind = rng.normal(size=90), rng.choice(["a$b", "<u>c</u>", ""], 90)
    noisy = load + rng.normal(size=90)
    table = {"load %": load.round(3), "kind": kind, "burst": np.where(noisy > 0.3, "yes", "calm")}
    pd.DataFrame(table).to_csv(workspace.folder / name, index=False)
    task = (
        "task=table",
        "task.inputs=['load %',kind]",
        "task.target=burst",
        "task.grades=[calm,'yes']",
    )
    data = ("data=file", f"data.path='{name}'", "protocol.repeats=1", "protocol.folds=3")
    stack = ("learner=[lr,nb]", "fusion=stack_lr")
    record = workspace.sweep(*task, *data, f"data.test='{name}'", *stack, base=())
    workspace.sweep("learner=nb")

    page = browse(report(workspace, "--run", record.runs[0]))
    assert (
        name in page.inner_text("h3:has-text('Leaderboard')")
        and not page.locator("#own, u").count()
    )
    assert "held-out cases of the same projects" in page.inner_text("section")
    drawn = page.eval_on_selector_all(
        "img", "all => all.filter(i => i.naturalWidth).map(i => i.alt)"
    )
    assert {"Learning curve", "Partial dependence", "Fusion weights", "ROC curves"} <= set(drawn)
    assert "It was trained on 90 of these cases" in page.inner_text("body")
    outside = page.locator("section:has-text('Each outside case') tbody tr").all_inner_texts()
    cells = [row.split("\t") for row in outside]
    observed = [[str(row), "yes", grade] for row, grade in enumerate(table["burst"], start=2)]
    assert [row[:3] for row in cells] == observed
    right = np.mean([row[3] == f"{row[2]} ✓" for row in cells])
    run = workspace.store.client.get_run(record.runs[0])
    assert right == pytest.approx(run.data.metrics["test_accuracy"])
    assert "Not drawn" not in page.inner_text("body") and "RPS" in page.inner_text("dl")


def test_a_run_whose_sweep_and_model_were_deleted_is_still_shown(workspace):
    record, store = workspace.sweep("learner=lr"), workspace.store
    store.client.delete_logged_model(model_of(store.client.get_run(record.runs[0])))
    store.client.delete_run(find_sweep(store)[0].info.run_id)
    page = report(workspace, "--run", record.runs[0]).read_text("utf-8")
    assert "shown alone" in page and "Not drawn" in page and "ROC curves" in page
