from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from experiments.selection.ranking import Board, comparable

SITES = 40


def run(recipe, by_site, seed=0, protocol="site"):
    """What ranking reads of a run."""
    tags = {"comparison": protocol, "recipe": recipe, "model": recipe, "dataset": "cases"}
    tags["data_hash"] = "cases"
    return SimpleNamespace(
        sites=pd.DataFrame(
            {"site": range(len(by_site)), "rps": by_site, "accuracy": 0, "tests": 5}
        ),
        info=SimpleNamespace(status="FINISHED", start_time=0, run_id=f"{recipe}{seed}"),
        data=SimpleNamespace(
            tags=tags,
            params={"seed": str(seed), "protocol": protocol, "protocol.clean": "False"},
            metrics={"rps": np.mean(by_site), "accuracy": 1 - np.mean(by_site)},
        ),
    )


def board(runs):
    (entries,) = comparable(runs)
    return Board.from_site_scores(entries, {each.info.run_id: each.sites for each in runs})


def test_a_recipe_is_ranked_by_its_mean_over_seeds_and_apart_from_leaky_runs():
    lucky = [run("lucky", [0.10], seed=1), run("lucky", [0.20])]
    honest, leaky = comparable([run("leak", [0.01], protocol="paper"), *lucky, run("even", [0.14])])
    assert [entry.name for entry in honest] == ["even", "lucky"]
    assert honest[1].run.data.params["seed"] == "0"
    assert [entry.name for entry in leaky] == ["leak"]


def test_a_run_of_another_project_is_ignored_although_it_has_the_tag_comparison():
    foreign = run("theirs", [0.01])
    foreign.data.tags = {"comparison": "site"}
    assert [entry.name for entry in board([foreign, run("ours", [0.1])]).entries] == ["ours"]


def test_a_small_steady_lead_is_clear_when_paired():
    sites = np.random.default_rng(0).uniform(0.05, 0.3, SITES)
    ranked = board([run("a", sites), run("b", sites + 0.002)])
    leader, other = ranked.table.to_dict("records")
    assert other["rps_low"] < leader["rps_high"]
    assert other["rps_gap_low"] == pytest.approx(0.002)
    assert ranked.wins(ranked.entries[:1], ranked.entries[1]) == 1


def test_the_correction_takes_most_of_the_luck_from_the_best_of_many_equals():
    rng = np.random.default_rng(0)
    boards = [
        board([run(str(n), rng.normal(0.15, 0.03, SITES)) for n in range(50)]) for _ in range(10)
    ]
    luck = 0.15 - np.mean([each.entries[0].mean("rps") for each in boards])
    left = 0.15 - np.mean([each.corrected(each.entries)["rps"] for each in boards])
    assert luck > 0.008 and abs(left) < luck / 3
    assert max(each.wins(each.entries, each.entries[25]) for each in boards) < 0.8


def test_an_equally_good_challenger_wins_about_one_contest_in_eight():
    rng, wins = np.random.default_rng(0), []
    for _ in range(400):
        pair = board([run(name, rng.normal(0.12, 0.02, SITES)) for name in ("old", "new")])
        new, old = sorted(pair.entries, key=lambda entry: entry.name)
        wins.append(pair.wins([new], old) >= 0.8)
    assert 0.09 < np.mean(wins) < 0.17


def test_a_metric_that_a_run_of_an_earlier_release_lacks_is_blank():
    new, old = run("new", [0.1, 0.2]), run("old", [0.2, 0.2])
    new.data.metrics |= {"plan_covers": 0.9, "plan_major_recall": 0.8, "major_recall": 0.5}
    table = board([new, old]).table[["plan_covers", "plan_major_recall", "major_recall"]]
    assert table.iloc[0].tolist() == [0.9, 0.8, 0.5] and table.iloc[1].isna().all()
