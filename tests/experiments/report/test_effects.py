import numpy as np
import pytest

from experiments.report.effects import effects
from experiments.report.sections.results import which_helped
from tests.experiments.report.planted import SIZES, board, noise

DIFFICULTY = np.random.default_rng(0).uniform(0.05, 0.25, len(SIZES))
"""What every run shares at a site, which pairing must remove."""


def found(*runs):
    """Each effect on RPS, from runs that are a planted amount worse than the sites' difficulty."""
    tables = effects(board([(params, DIFFICULTY + worse) for params, worse in runs]))
    return {
        factor: {
            (row.value, row.against): round(row.difference, 6)
            for row in rows[rows["score"] == "rps"].itertuples()
        }
        for factor, rows in tables.items()
    }


def test_planted_effects_are_found_at_their_size_in_an_uneven_grid():
    learners, samplers = {"a": 0, "b": 0.01, "c": 0.03}, {"none": 0, "smote": 0.05}
    grid = [("a", "smote"), ("b", "none"), ("b", "smote"), ("c", "none"), ("c", "smote")]
    runs = [({"learner": a, "sampler": b}, learners[a] + samplers[b]) for a, b in grid]
    assert found(*runs) == {
        "learner": {("a", "b"): -0.01, ("c", "b"): 0.02},
        "sampler": {("smote", "none"): 0.05},
    }


def test_a_pool_is_set_against_single_learners_and_against_other_pools():
    assert found(
        ({"learner": "ordinal", "fusion": "vote_equal"}, 0),
        ({"learner": "ensembles", "fusion": "vote_equal"}, 0.008),
        ({"learner": "ensembles", "fusion": "stack_lr"}, 0.03),
        ({"learner": "catboost"}, 0.0095),
        ({"learner": "catboost", "sampler": "smote"}, 0.04),
    ) == {
        "learner": {("ensembles", "ordinal"): 0.008, ("catboost", "ordinal"): 0.0095},
        "sampler": {("smote", "none"): 0.0305},
        "fusion": {("stack_lr", "vote_equal"): 0.022},
    }


def test_no_run_is_counted_in_two_pairs():
    fusions = ("none", "vote_equal", "vote_majority")
    runs = [
        ({"learner": pool, "learner.members": f"{pool}1,{pool}2", "fusion": fusion}, DIFFICULTY + n)
        for n, pool in enumerate("ab")
        for fusion in fusions
    ]
    runs += [({"learner": name}, DIFFICULTY + 2) for name in "cd"]
    rows = effects(board(runs))["learner"].query("score == 'rps'")
    assert rows[["value", "against", "pairs"]].to_numpy().tolist() == [
        ["b", "a", 3],
        ["c", "a", 1],
        ["d", "a", 1],
    ]


def test_a_sentence_says_which_choice_helped_and_which_is_noise():
    rng, worse = np.random.default_rng(0), {"none": 0, "adasyn": 0.001, "smote": 0.05}
    runs = [({"sampler": name}, DIFFICULTY + by) for name, by in worse.items()]
    jitter = noise(rng)
    runs[1] = runs[1][0], runs[1][1] + jitter - np.average(jitter, weights=SIZES)
    assert which_helped("sampler", effects(board(runs))["sampler"]) == (
        "Choice of sampler: none helped, with a lower RPS than smote (0.0500 apart); "
        "none is within noise of adasyn (0.0010 apart)."
    )


def test_a_swept_parameter_has_an_effect_and_is_never_averaged_away():
    assert found(
        ({"a.depth": "3"}, 0), ({"a.depth": "9"}, 0.02), ({"learner": "b", "b.C": "1"}, 0.01)
    ) == {
        "learner": {("b", "a a.depth=3"): 0.01, ("a a.depth=9", "a a.depth=3"): 0.02},
        "a.depth": {("9", "3"): 0.02},
    }


def test_what_a_search_chose_is_not_a_setting():
    searched = {"tuning": "tpe", "tuning.space.a.depth": "[3,9]"}
    assert found(
        (searched | {"a.depth": "3"}, 0),
        (searched | {"a.depth": "9", "tuning.trials": "5"}, 0.01),
    ) == {"tuning.trials": {("5", "default"): 0.01}}


def test_runs_that_their_params_do_not_tell_apart_give_no_effect():
    assert found(({}, 0), ({}, 0.05), ({"sampler": "smote"}, 0.01)) == {}


def test_an_effects_interval_holds_the_planted_value():
    rng, held = np.random.default_rng(0), []
    for _ in range(30):
        runs = [
            ({"learner": name, "sampler": sampler}, DIFFICULTY + worse + noise(rng))
            for name in "ab"
            for sampler, worse in (("none", 0), ("smote", 0.03))
        ]
        effect = effects(board(runs))["sampler"].iloc[0]
        assert effect["pairs"] == 2 and effect["low"] > 0
        held.append(effect["low"] <= 0.03 <= effect["high"])
    assert np.mean(held) == pytest.approx(0.95, abs=0.1)
