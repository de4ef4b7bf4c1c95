import json

import numpy as np
import pandas as pd
import pytest

from experiments.compare import Compared, differences
from experiments.report.multiple_tests import friedman_test, holm
from experiments.selection.significance import effective_sites, t_test
from experiments.tracking.record import find_sweep
from rockburst.evaluation.bootstrap import resample
from tests.experiments.report.planted import SIZES, board, noise

LR, NB, WANG = (f"{name}/none/none/m1" for name in ("lr", "nb", "wang"))


@pytest.mark.parametrize("sizes", [SIZES, np.array([20, 9, 8, 6, 5, 4, 3, 3, 2, 1, 1, 1])])
def test_equal_models_are_called_different_about_one_time_in_twenty(sizes):
    rng, sites = np.random.default_rng(0), effective_sites(sizes)
    totals = np.array([noise(rng, sizes) * sizes for _ in range(1000)])
    *drawn, cases = resample(np.vstack([totals, sizes]))[0]
    p = t_test(totals.sum(axis=1) / sizes.sum(), np.array(drawn) / cases, sites)["p"]
    assert 0.02 <= np.mean(p < 0.05) <= 0.07


def test_the_friedman_test_gives_the_values_of_a_hand_calculation():
    # Rank sums 5, 8 and 11 over four sites: 12 / (4 * 3 * 4) * (25 + 64 + 121) - 3 * 4 * 4 = 4.5.
    losses = pd.DataFrame([[1, 2, 3], [1, 2, 3], [1, 3, 2], [2, 1, 3]], columns=list("abc")) / 10
    test = friedman_test(losses)
    assert (test.statistic, test.p) == pytest.approx((4.5, np.exp(-4.5 / 2)))
    assert test.mean_ranks.tolist() == [1.25, 2, 2.75]
    # Demšar's table gives 2.343 for three models.
    assert test.critical_difference == pytest.approx(2.343 * (12 / 24) ** 0.5, abs=1e-3)
    assert friedman_test(losses * 0).p == 1


def test_the_leader_of_many_equal_runs_is_not_called_better():
    rng, raw, corrected = np.random.default_rng(0), [], []
    for _ in range(20):
        drawn = board([({}, 0.1 + noise(rng)) for _ in range(12)])
        sides = [Compared(str(place), entry) for place, entry in enumerate(drawn.entries)]
        sides[0] = Compared("sweep", drawn.entries[0], chosen_from=12)
        rows = differences(sides, drawn, against_first=True).query("score == 'rps'")
        raw.append(rows["p"].min() < 0.05)
        corrected.append(rows["p_corrected"].min() < 0.05)
    assert sum(raw) >= 10 and sum(corrected) <= 2


def test_holms_correction_gives_the_textbook_values():
    corrected = holm(pd.Series([0.01, 0.04, 0.03, 0.005, 0.6]))
    assert corrected.tolist() == pytest.approx([0.04, 0.09, 0.09, 0.025, 0.6])


@pytest.fixture(scope="module")
def swept(new_workspace):
    """A workspace, and the ids of its sweeps: on other cases, on other folds, and the latest."""
    workspace, ids = new_workspace(), []
    for grid in (["learner=lr", "data.seed=1"], ["learner=lda", "protocol.seed=1"]):
        workspace.sweep(*grid)
    workspace.sweep("learner=lr,nb,wang")
    with pytest.MonkeyPatch.context() as patch:
        store = workspace.enter(patch).store
        ids = [run.info.run_id for run in store.search("tags.recorded = 'true'")][::-1]
        runs = {run.info.run_name: run for run in store.runs(find_sweep(store)[1].runs)}
    return workspace, ids, runs


def compare(workspace, *arguments):
    done = workspace.run("experiments.compare", *arguments, "--format", "json")
    assert done.returncode == 0, done.stderr
    return pd.DataFrame(json.loads(done.stdout)), done.stderr


def test_every_pair_of_named_runs_gets_its_difference_in_the_logged_scores(swept):
    workspace, _, runs = swept
    table, _ = compare(workspace, LR, NB, runs[WANG].info.run_id)
    assert len(table) == 6 and (table["p_corrected"] >= table["p"]).all()
    assert ((table["low"] > 0) | (table["high"] < 0)).equals(table["p"] < 0.05)
    for row in table[table["second"] == NB].itertuples():
        logged = [runs[name].data.metrics[row.score] for name in (LR, NB)]
        assert row.difference == pytest.approx(logged[0] - logged[1])


def test_a_sweep_stands_for_its_leader(swept):
    workspace, (_, other_folds, latest), runs = swept
    leader = min(runs, key=lambda name: runs[name].data.metrics["rps"])
    table, notes = compare(workspace, latest, leader, other_folds, "--against-first")
    assert table.loc[0, ["difference", "p"]].tolist() == [0, 1] and len(table) == 4
    assert "best of 3" in notes and "folds differ" in notes


def test_a_run_of_an_earlier_sweep_is_found_by_its_name(swept):
    done = swept[0].run("experiments.compare", LR, "lda/none/none/m1")
    assert done.returncode == 0 and "corrected p" in done.stdout


def test_three_runs_get_the_friedman_test_and_their_figures(swept):
    workspace, _, runs = swept
    done = workspace.run("experiments.compare", LR, NB, WANG, "--export", "figures")
    assert done.returncode == 0 and "The Friedman test finds" in done.stdout, done.stderr
    folder = workspace.folder / "figures"
    names = ["friedman-test-and-critical-differences", "roc-curves-of-several-models"]
    assert sorted(file.stem for file in folder.glob("*.pdf")) == names
    ranks, areas = (pd.read_csv(folder / f"{name}.csv", index_col="model") for name in names)
    assert ranks["mean rank"].sum() == pytest.approx(6)
    assert areas.loc[NB, "AUC of strong"] == pytest.approx(runs[NB].data.metrics["strong_auc"])


def test_another_projects_run_with_a_comparison_tag_is_ignored(swept, monkeypatch):
    workspace, _, runs = swept
    client = workspace.enter(monkeypatch).store.client
    tags = {"comparison": runs[LR].data.tags["comparison"]}
    foreign = client.create_run(client.create_experiment("theirs"), tags=tags).info.run_id
    client.set_terminated(foreign)
    assert len(compare(workspace, LR, "lda/none/none/m1")[0]) == 2
    assert "not the run of a model" in workspace.run("experiments.compare", LR, foreign).stderr


def test_what_cannot_be_compared_is_refused_with_the_reason(swept):
    workspace, (other_cases, *_), _ = swept
    reasons = {other_cases: "different cases", "x' OR '1": "No run is named", "0" * 32: "no run"}
    for other, reason in (reasons | {LR: "each once"}).items():
        done = workspace.run("experiments.compare", LR, other)
        assert done.returncode and reason in done.stderr and "Traceback" not in done.stderr
