from math import log10

import numpy as np
import pytest

from rockburst.errors import UserError
from rockburst.learning.recipe import Component, Tuning
from rockburst.learning.tuning import search
from rockburst.task.shipped import shipped

SPACE = {
    "C": {"low": 0.01, "high": 100.0, "log": True},
    "depth": {"low": 1, "high": 4},
    "layers": [[4], [4, 4]],
    "rate": {"low": 0.1, "high": 0.3, "step": 0.1},
}
SEARCHES = {
    "genetic": Component.from_config(shipped("tuning", "genetic")["search"]),
    "tpe": Component("optuna.samplers.TPESampler"),
    "random": Component("optuna.samplers.RandomSampler"),
    "evolution": Component("scipy.optimize.differential_evolution", {"popsize": 2}),
    "endless": Component(f"{__name__}.endless"),
}


def endless(objective, bounds, seed):
    """It leaves its bounds, never stops, and hides every error."""
    rng = np.random.default_rng(seed)
    while True:
        try:
            objective(rng.uniform(-0.2, 1.2, len(bounds)))
        except Exception:
            continue


def idle(objective, bounds):
    pass


def vectorised(objective, bounds, budget):
    objective(np.zeros((budget, len(bounds))))


def run(method, seed=0, metric="rps", **settings):
    tuning = Tuning(method, SPACE, 40, None, metric, **settings)
    return search(tuning, seed, 3, lambda params, _: abs(log10(params["C"])) + params["depth"])


@pytest.mark.parametrize("name", SEARCHES)
def test_a_search_spends_its_budget_inside_the_space_and_its_best_evaluation_wins(name):
    best, trials = run(SEARCHES[name])
    assert [trial["trial"] for trial in trials] == list(range(40))
    assert {trial["folds"] for trial in trials} == {3}
    assert all(0.01 <= trial["C"] <= 100 for trial in trials)
    assert {trial["depth"] for trial in trials} <= {1, 2, 3, 4}
    assert {round(trial["rate"], 9) for trial in trials} <= {0.1, 0.2, 0.3}
    assert all(trial["layers"] in SPACE["layers"] for trial in trials)
    assert best.items() <= min(trials, key=lambda trial: trial["rps"]).items()
    assert run(SEARCHES[name])[1] == trials != run(SEARCHES[name], seed=1)[1]


def test_a_function_reaches_both_ends_of_every_range():
    _, trials = run(SEARCHES["endless"])
    for name in ("C", "depth", "rate"):
        values = [trial[name] for trial in trials]
        assert (min(values), max(values)) == (SPACE[name]["low"], SPACE[name]["high"])


def test_a_metric_that_is_better_when_higher_is_maximised():
    best, trials = run(SEARCHES["evolution"], metric="accuracy")
    assert best.items() <= max(trials, key=lambda trial: trial["accuracy"]).items()


def test_halving_scores_only_the_better_trials_on_more_folds():
    _, trials = run(SEARCHES["random"], halving=True)
    assert np.bincount([trial["folds"] for trial in trials]).tolist() == [0, 24, 9, 7]


@pytest.mark.parametrize(
    ("name", "message"), [("idle", "never called"), ("vectorised", "one position at a time")]
)
def test_a_function_that_misuses_its_objective_is_told_so(name, message):
    with pytest.raises(UserError, match=message):
        run(Component(f"{__name__}.{name}"))


def test_tpe_is_not_random_search_on_a_small_budget():
    def trials(name):
        tuning = Tuning(SEARCHES[name], SPACE, 8, None, "rps")
        return search(tuning, 0, 3, lambda params, _: abs(log10(params["C"])))[1]

    tpe, random = trials("tpe"), trials("random")
    assert tpe[:4] == random[:4] and tpe[4:] != random[4:]
