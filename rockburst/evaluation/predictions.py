"""The out-of-fold answers of one fold assignment as a table, and their scores."""

import numpy as np
import pandas as pd

from rockburst.evaluation.ensemble import Ensemble, Trained
from rockburst.evaluation.protocols import Folds
from rockburst.learning.importance import sampled
from rockburst.learning.scores import forecast_scores, rps
from rockburst.model.answer import GRADED, Answer
from rockburst.task.definition import Task

Tested = list[tuple[Ensemble, Trained]]
"""For each test fold of an assignment, the ensemble that lacks it, and its result."""
NOT_GIVEN = -1


def predictions(tested: Tested) -> pd.DataFrame:
    """One row per tested case: what it is, and what a model that never saw it says."""
    assignment = tested[0][0].assignment
    task, rows, levels = assignment.task, assignment.rows, len(assignment.task.grades)
    probabilities, frequencies = np.zeros((2, len(rows), levels))
    grades = {name: np.full(len(rows), NOT_GIVEN) for name in GRADED}
    for ensemble, trained in tested:
        held = assignment.mask(ensemble.without)
        probabilities[held] = trained.probabilities
        frequencies[held] = np.bincount(rows.grades[~held], minlength=levels) / np.sum(~held)
        grades["grade"][held] = trained.probabilities.argmax(axis=1)
        if seen := trained.held_out:
            caution = seen.calibrated(**ensemble.recipe.caution)
            answer = caution.answer(trained.probabilities)
            for name in GRADED:
                grades[name][held] = getattr(answer, name)
    columns = {
        "fold": assignment.folds,
        "site": assignment.sites,
        "real": assignment.real,
        **{name: cells.to_numpy() for name, cells in assignment.table.items()},
        "truth": rows.grades,
        **Answer(probabilities, **grades).columns(task),
        "rps": rps(rows.grades, probabilities),
        "frequency_rps": rps(rows.grades, frequencies),
    }
    shown = assignment.mask(Folds(assignment.tests))
    return pd.DataFrame({name: values[shown] for name, values in columns.items()})


def score_predictions(table: pd.DataFrame, task: Task) -> dict[str, float]:
    """The metrics of one fold assignment, with its folds pooled."""
    truth, probabilities = table["truth"].to_numpy(), table[list(task.probability_names)].to_numpy()
    if "plan_for" not in table or table["plan_for"].eq(NOT_GIVEN).any():
        return forecast_scores(truth, probabilities, task.grade_names)
    return Answer(probabilities, *(table[name].to_numpy() for name in GRADED)).scores(truth, task)


def permutation_importances(tested: Tested) -> dict[str, float]:
    """By feature, how much the RPS of the held-out folds rises when it is permuted."""
    losses, sizes = [], []
    for ensemble, trained in tested:
        truth = ensemble.assignment.rows.grades[ensemble.assignment.mask(ensemble.without)]
        assert trained.permuted is not None
        losses.append(rps(truth[sampled(len(truth))], trained.permuted).mean(axis=1))
        sizes.append(len(truth))
    intact, *permuted = np.average(losses, axis=0, weights=sizes)
    features = tested[0][0].recipe.members[0].features
    return {name: float(loss - intact) for name, loss in zip(features, permuted, strict=True)}
