"""The out-of-fold answers of one split as a table, and their scores."""

import numpy as np
import pandas as pd

from rockburst.evaluation.ensemble import Ensemble, Trained
from rockburst.evaluation.splits import Folds
from rockburst.learning.importance import sampled
from rockburst.learning.scores import forecast_scores, rps
from rockburst.model.answer import GRADED, Answer
from rockburst.task.definition import Task

Tested = list[tuple[Ensemble, Trained]]
"""For each test fold of a split, the ensemble that holds it out, and its result."""
NOT_GIVEN = -1
"""Stands for the plan and the range of an ensemble that was not calibrated."""


def predictions(tested: Tested) -> pd.DataFrame:
    """Tabulate each tested case of one split, with the answer of a model that never saw it.

    The columns are `fold`, `site`, `real`, the inputs, `truth`, the answer's columns, the case's
    `rps`, and `frequency_rps`, which is the RPS of the baseline.
    """
    split = tested[0][0].split
    task, rows, levels = split.task, split.rows, len(split.task.grades)
    probabilities = np.zeros((len(rows), levels))
    grades = {name: np.full(len(rows), NOT_GIVEN) for name in GRADED}
    for ensemble, trained in tested:
        held = split.mask(ensemble.without)
        probabilities[held] = trained.probabilities
        grades["grade"][held] = trained.probabilities.argmax(axis=1)
        if trained.held_out:
            caution = trained.held_out.calibrated(**ensemble.recipe.caution)
            answer = caution.answer(trained.probabilities)
            for name in GRADED:
                grades[name][held] = getattr(answer, name)
    columns = {
        "fold": split.folds,
        "site": split.sites,
        "real": split.real,
        **{name: cells.to_numpy() for name, cells in split.table.items()},
        "truth": rows.grades,
        **Answer(probabilities, **grades).columns(task),
        "rps": rps(rows.grades, probabilities),
        "frequency_rps": rps(rows.grades, split.baseline()),
    }
    scored = split.mask(Folds(split.tests))
    return pd.DataFrame({name: values[scored] for name, values in columns.items()})


def score_predictions(table: pd.DataFrame, task: Task) -> dict[str, float]:
    """Score a table from `predictions`, with all its folds pooled."""
    truth, probabilities = table["truth"].to_numpy(), table[list(task.probability_names)].to_numpy()
    if "plan_for" not in table or table["plan_for"].eq(NOT_GIVEN).any():
        return forecast_scores(truth, probabilities, task.grade_names)
    return Answer(probabilities, *(table[name].to_numpy() for name in GRADED)).scores(truth, task)


def permutation_importances(tested: Tested) -> dict[str, float]:
    """Measure how much the RPS of the held-out folds rises when each feature is permuted."""
    losses, sizes = [], []
    for ensemble, trained in tested:
        truth = ensemble.split.rows.grades[ensemble.split.mask(ensemble.without)]
        assert trained.permuted is not None
        losses.append(rps(truth[sampled(len(truth))], trained.permuted).mean(axis=1))
        sizes.append(len(truth))
    intact, *permuted = np.average(losses, axis=0, weights=sizes)
    features = tested[0][0].recipe.members[0].features
    return {name: float(loss - intact) for name, loss in zip(features, permuted, strict=True)}
