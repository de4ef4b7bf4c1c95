import pandas as pd
import pytest

from experiments.report.sections.study_results import gain
from experiments.tracking.record import find_sweep
from tests.conftest import SMALL

STUDY = """
defaults: [shallow, _self_]
grids:
  - {learner: lr, sampler: smote, tags: {paper_name: clf1, paper_accuracy: 0.99}}
  - {learner: lr, sampler: smote, features: m6, tags: {paper_name: clf1}}
  - {learner: [lr, nb], sampler: [none, smote]}
  - {learner: [[lr, nb]], sampler: smote, fusion: vote_f1, tags: {paper_name: Voting 1}}
  - {learner: lr, sampler: smote, protocol: rock}
  - {learner: lr, sampler: smote, protocol: paper, protocol.clean: true}
  - {learner: energy_index, features: m6}
"""
FIGURES = [
    *("Published, reproduced, and at a new site", "Accuracy as each leak is closed"),
    *("Training against test accuracy", "The gain of each fusion over its best member"),
    *("Feature subsets", "Kappa with and without sampling", "The effect of sampler"),
    *("Grade shares", "Box and violin plots", "Correlation map"),
]


def test_a_users_own_study_gets_the_papers_tables_and_pictures(workspace, browse):
    (presets := workspace.folder / "mine" / "experiment").mkdir(parents=True)
    (presets / "own.yaml").write_text(STUDY)
    arguments = ("--config-dir", "mine", "experiment=own", *SMALL, "protocol.repeats=2")
    sweep = workspace.run("experiments.run", *arguments)
    assert sweep.returncode == 0, sweep.stderr
    done = workspace.run("experiments.report")
    assert (done.returncode, done.stderr) == (0, "")
    page = browse(workspace.folder / "report.html")

    drawn = page.eval_on_selector_all(
        "img", "all => all.filter(i => i.naturalWidth).map(i => i.alt)"
    )
    assert set(FIGURES) <= set(drawn) and len(drawn) == page.locator("img").count()
    parent, record = find_sweep(store := workspace.store)
    accuracy = {run.info.run_name: run.data.metrics["accuracy"] for run in store.runs(record.runs)}
    name = "lr/smote/none/raw/paper_shallow"
    twins = [f"{accuracy[key]:.3f}" for key in (f"{name} protocol=paper", name)]
    cells = (
        page.locator("section:has-text('Published, reproduced') tbody tr")
        .first.locator("td")
        .all_inner_texts()
    )
    assert [*cells[:4], cells[-1]] == ["clf1 (lr)", "0.990", *twins, "2 of 2"]
    assert "Limestone tunnel" in page.inner_text("body")
    assert "needs wet" in page.inner_text("#reasons")
    assert "SIMULATED" in page.inner_text(".warning")
    assert store.read(parent, "report.html") == (workspace.folder / "report.html").read_bytes()


def runs(*rows):
    table = pd.DataFrame(rows, columns=["learner", "sampler", "fusion", "accuracy"])
    return table.assign(
        model="", features="m1", preprocess="none", tuning="none", rps=1 - table["accuracy"]
    )


def test_a_gain_is_over_the_best_of_the_fusions_own_members():
    rows = runs(
        *((name, "none", "none", s) for name, s in zip("abc", (0.5, 0.6, 0.9), strict=True))
    )
    fused = runs(("a+b", "none", "vote_equal", 0.7)).assign(**{"weight.a": 0.5, "weight.b": 0.5})
    assert gain(pd.concat([rows, fused], ignore_index=True))[3] == pytest.approx(0.1)
