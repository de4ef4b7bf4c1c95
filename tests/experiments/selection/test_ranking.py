from types import SimpleNamespace

import numpy as np
import pytest

from experiments.selection.ranking import Bootstrap, comparable

SITES = 40


def run(recipe, by_site, seed=0, protocol="site"):
    """What ranking reads of a run."""
    tags = {"comparison": protocol, "recipe": recipe, "model": recipe, "dataset": "cases"}
    return SimpleNamespace(
        sites={"data": [[site, 1 - rps, rps, 5] for site, rps in enumerate(by_site)]},
        info=SimpleNamespace(status="FINISHED", start_time=0, run_id=f"{recipe}{seed}"),
        data=SimpleNamespace(
            tags=tags,
            params={"seed": str(seed), "protocol": protocol, "protocol.clean": "False"},
            metrics={"rps": np.mean(by_site), "accuracy": 1 - np.mean(by_site)},
        ),
    )


def board(runs):
    (entries,) = comparable(runs)
    return Bootstrap.of(SimpleNamespace(read_json=lambda run, _: run.sites), entries)


def test_a_recipe_is_ranked_by_its_mean_over_seeds_and_apart_from_leaky_runs():
    lucky = [run("lucky", [0.10], seed=1), run("lucky", [0.20])]
    honest, leaky = comparable([run("leak", [0.01], protocol="paper"), *lucky, run("even", [0.14])])
    assert [entry.name for entry in honest] == ["even", "lucky"]
    assert honest[1].run.data.params["seed"] == "0"
    assert [entry.name for entry in leaky] == ["leak"]


def test_a_small_steady_lead_is_clear_when_paired():
    sites = np.random.default_rng(0).uniform(0.05, 0.3, SITES)
    ranked = board([run("a", sites), run("b", sites + 0.002)])
    leader, other = ranked.table().to_dict("records")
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
