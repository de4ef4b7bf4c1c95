"""Forecasts by a model that learns from each row as it arrives, as it does from a site's log."""

import numpy as np

from rockburst.model.answer import Answer
from rockburst.model.fitted import MAX_LOGGED
from rockburst.model.local.learning import Learning, fitted_counts


def answer_in_turn(
    learning: Learning,
    inputs: np.ndarray,
    probabilities: np.ndarray,
    grades: np.ndarray,
    known: np.ndarray,
) -> Answer:
    """Answer for each row of one drive, in the light of the rows that were graded before it.

    Args:
        learning: How the model learns from a log.
        inputs: The rows since the model was trained, from the earliest.
        probabilities: What the model says about them without learning.
        grades: What was observed.
        known: For each row, how many of the first rows are graded by the time it is forecast.
    """
    logged = fitted_counts(known)
    rows, learned = learning.stretches(inputs, probabilities), probabilities.copy()
    for size in np.unique(logged[logged > 0]):
        log = slice(max(size - MAX_LOGGED, 0), size)
        learned[logged == size] = learning.update(rows[log], grades[log])(rows[logged == size])
    unlearned = learning.caution.answer(probabilities)
    return learning.informed.answer(learned).with_rows(logged == 0, unlearned)
