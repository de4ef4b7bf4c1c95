"""Searching for a member's best parameters. The caller says how a set of them is scored.

A search is one of Optuna's samplers, or a plain function that minimises over bounds:

    def search(objective, bounds, budget, seed): ...

Either is stopped after the same number of evaluations, and the best one that it made wins.
"""

import inspect
from collections.abc import Callable, Sequence
from contextlib import suppress
from math import ceil, inf, isnan
from pkgutil import resolve_name
from typing import Any

import numpy as np
import optuna

from rockburst.errors import UserError
from rockburst.learning.recipe import Tuning
from rockburst.learning.scores import LOWER_IS_BETTER

SURVIVORS = 0.4
"""In successive halving, the share of the trials that go on to the next fold."""
SEED_ARGUMENTS = ("rng", "seed", "random_state")

Params = dict[str, Any]
Score = Callable[[Params, int], float]
"""Gives the score of some parameters, pooled over the first so many inner folds."""


class _BudgetSpent(BaseException):
    """Stops a user's function. It is no `Exception`, so that the function does not catch it."""


def search(tuning: Tuning, seed: int, folds: int, score: Score) -> tuple[Params, list[dict]]:
    """Find the best parameters within the budget of `tuning.trials` evaluations.

    The trials of a random search do not depend on each other. So with `tuning.halving`, all are
    scored on one fold, and only the better ones on the next.

    Returns:
        The best parameters, and each trial in order with its score and its number of folds.
    """
    sign = 1 if tuning.metric in LOWER_IS_BETTER else -1
    first_folds = 1 if tuning.halving else folds
    proposals: list[Params] = []
    trials: list[dict] = []
    losses: dict[int, float] = {}

    def evaluate(number: int, fold_count: int) -> float:
        value = score(proposals[number], fold_count)
        trials[number] |= {tuning.metric: value, "folds": fold_count}
        losses[number] = inf if isnan(value) else sign * value
        return losses[number]

    def new_trial(params: Params) -> float:
        if len(trials) == tuning.trials:
            raise _BudgetSpent
        proposals.append(params)
        trials.append({"trial": len(trials), **params})
        return evaluate(len(trials) - 1, first_folds)

    run = _run_sampler if is_sampler(tuning) else _run_function
    with suppress(_BudgetSpent):
        run(tuning, seed, new_trial)
    if not trials:
        raise UserError(f"The search {tuning.search.target} never called its objective.")
    ranked = sorted(losses, key=lambda number: losses[number])
    for fold_count in range(first_folds + 1, folds + 1):
        kept = ranked[: max(ceil(SURVIVORS * len(ranked)), 2)]
        ranked = sorted(kept, key=lambda number: evaluate(number, fold_count))
    return proposals[ranked[0]], trials


def is_sampler(tuning: Tuning) -> bool:
    """Tell whether the search is a class of Optuna's samplers, and not a plain function."""
    target = resolve_name(tuning.search.target)
    return isinstance(target, type) and issubclass(target, optuna.samplers.BaseSampler)


def given_arguments(tuning: Tuning, seed: int) -> Params:
    """Give the seed and the budget, as the arguments by which the search takes them, if any."""
    taken = inspect.signature(resolve_name(tuning.search.target)).parameters
    seed_names = [name for name in SEED_ARGUMENTS if name in taken]
    arguments = dict.fromkeys(seed_names[:1], seed)
    if "budget" in taken:
        arguments["budget"] = tuning.trials
    if "n_startup_trials" in taken:  # These are random, and Optuna's ten could be the whole budget.
        arguments["n_startup_trials"] = min(10, tuning.trials // 2)
    return {name: value for name, value in arguments.items() if name not in tuning.search.params}


def _run_sampler(tuning: Tuning, seed: int, loss: Callable[[Params], float]) -> None:
    """Let an Optuna sampler propose parameters to minimise `loss`, within the budget."""

    def objective(trial: optuna.Trial) -> float:
        return loss(
            {name: suggest(trial, name, tuning.space[name]) for name in sorted(tuning.space)}
        )

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(sampler=tuning.search.build(**given_arguments(tuning, seed)))
    study.optimize(objective, n_trials=tuning.trials)


def _run_function(tuning: Tuning, seed: int, loss: Callable[[Params], float]) -> None:
    """Let a search function minimise `loss`. It sees each parameter as a number from 0 to 1."""
    names = sorted(tuning.space)

    def objective(position: Sequence[float]) -> float:
        shares = np.asarray(position, float)
        if shares.shape != (len(names),) or np.isnan(shares).any():
            raise UserError(
                f"The search {tuning.search.target} must give its objective one position at a "
                f"time: {len(names)} number(s), one for each of the bounds."
            )
        pairs = zip(names, shares.clip(0, 1).tolist(), strict=True)
        return loss({name: _value_at(share, tuning.space[name]) for name, share in pairs})

    minimise = tuning.search.build(_partial_=True, **given_arguments(tuning, seed))
    minimise(objective, [(0.0, 1.0)] * len(names))


def suggest(trial: optuna.Trial, name: str, values: Any) -> Any:
    """Ask Optuna for a parameter's value, from a list of choices or a `low` to `high` range."""
    if isinstance(values, list):
        # Optuna takes only plain values as choices, and a choice may be a list or a mapping.
        if any(isinstance(value, list | dict) for value in values):
            return values[trial.suggest_categorical(name, range(len(values)))]
        return trial.suggest_categorical(name, values)
    return (trial.suggest_int if _is_whole(values) else trial.suggest_float)(name, **values)


def _value_at(share: float, values: Any) -> Any:
    """The value that lies this share of the way through a parameter's choices or range."""
    if isinstance(values, list):
        return values[min(int(share * len(values)), len(values) - 1)]
    low, high, whole = values["low"], values["high"], _is_whole(values)
    if values.get("log"):
        value = min(low * (high / low) ** share, high)
        return round(value) if whole else value
    step = values.get("step") or (1 if whole else None)
    if not step:
        return min(low + share * (high - low), high)
    last = int(round((high - low) / step, 9))
    return round(low + step * min(int(share * (last + 1)), last), 12)


def _is_whole(bounds: Params) -> bool:
    """Tell whether a parameter's range is given in integers alone."""
    return all(isinstance(value, int) for value in bounds.values())
