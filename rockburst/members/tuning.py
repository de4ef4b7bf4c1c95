"""Searching a learner's parameters on the training rows alone."""

from typing import Any

import numpy as np
import optuna

from rockburst.cases.rows import Rows, deal
from rockburst.evaluation.scores import LOWER_IS_BETTER, forecast_scores
from rockburst.members.member import fit_member
from rockburst.recipe import MemberRecipe, Tuning
from rockburst.schema import GRADES

SEARCHES = {"random": optuna.samplers.RandomSampler, "tpe": optuna.samplers.TPESampler}


def search(recipe: MemberRecipe, tuning: Tuning, rows: Rows) -> tuple[dict, list[dict]]:
    """The best parameters, and every trial with its score."""
    folds = deal(rows.groups, tuning.folds, recipe.seed)
    if folds.max() == 0:
        return {}, []

    def score(trial: optuna.Trial) -> float:
        params = {name: _suggest(trial, name, tuning.space[name]) for name in sorted(tuning.space)}
        probabilities = np.empty((len(rows), len(GRADES)))
        for held in folds == np.unique(folds)[:, None]:
            member, _ = fit_member(recipe, rows[~held], params)
            probabilities[held] = member.predict_proba(rows.inputs[held])
        return forecast_scores(rows.grades, probabilities)[tuning.metric]

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(
        sampler=SEARCHES[tuning.search](seed=recipe.seed),
        direction="minimize" if tuning.metric in LOWER_IS_BETTER else "maximize",
    )
    study.optimize(score, n_trials=tuning.trials)
    trials = [{"trial": t.number, tuning.metric: t.value, **t.params} for t in study.trials]
    return study.best_params, trials


def _suggest(trial: optuna.Trial, name: str, values: Any) -> Any:
    """A list is a set of choices. A mapping has `low`, `high` and perhaps `step` or `log`."""
    if isinstance(values, list):
        return trial.suggest_categorical(name, values)
    whole = all(isinstance(value, int) for value in values.values())
    return (trial.suggest_int if whole else trial.suggest_float)(name, **values)
