"""Searching a learner's parameters. The caller says how a trial is scored."""

from collections.abc import Callable
from math import ceil
from typing import Any

import optuna

from rockburst.learning.recipe import Tuning
from rockburst.learning.scores import LOWER_IS_BETTER

SEARCHES = {"random": optuna.samplers.RandomSampler, "tpe": optuna.samplers.TPESampler}
SURVIVORS = 0.4
"""The share of a random search's trials that go on to the next split."""
Score = Callable[[dict[str, Any], int], float]
"""The score of some parameters on the first so many splits, pooled."""


def search(tuning: Tuning, seed: int, splits: int, score: Score) -> tuple[dict, list[dict]]:
    """The best parameters, and every trial with its score and the splits that it was tried on.

    A random search is a successive halving: its trials do not depend on each other, so all are
    tried on one split, and only the better ones on the next.
    """
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(sampler=SEARCHES[tuning.search](seed=seed))
    sign = 1 if tuning.metric in LOWER_IS_BETTER else -1
    proposals: list[dict[str, Any]] = []
    trials: list[dict[str, Any]] = []

    def loss(number: int, reach: int) -> float:
        trials[number] |= {
            tuning.metric: (value := score(proposals[number], reach)),
            "folds": reach,
        }
        return sign * value

    first = 1 if tuning.search == "random" else splits
    for number in range(tuning.trials):
        trial = study.ask()
        proposals.append({n: _suggest(trial, n, tuning.space[n]) for n in sorted(tuning.space)})
        trials.append({"trial": number, **proposals[-1]})
        study.tell(trial, loss(number, first))
    ranked = sorted(range(tuning.trials), key=lambda number: sign * trials[number][tuning.metric])
    for reach in range(first + 1, splits + 1):
        kept = ranked[: max(ceil(SURVIVORS * len(ranked)), 2)]
        ranked = sorted(kept, key=lambda number: loss(number, reach))
    return proposals[ranked[0]], trials


def _suggest(trial: optuna.Trial, name: str, values: Any) -> Any:
    """A list is a set of choices. A mapping has `low`, `high` and perhaps `step` or `log`."""
    if isinstance(values, list):
        return trial.suggest_categorical(name, values)
    whole = all(isinstance(value, int) for value in values.values())
    return (trial.suggest_int if whole else trial.suggest_float)(name, **values)
