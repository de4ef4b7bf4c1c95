"""Forecasts by a model that learns from each row as it arrives, as it does from a site's log."""

import numpy as np

from rockburst.model.answer import Answer
from rockburst.model.local.learning import Learning, with_rows
from rockburst.model.local.log import MAX_LOGGED

GROWTH = 0.05
"""The update is fitted again once the log has grown by this share, and by at least a row."""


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
    sizes = [0]
    while sizes[-1] < known[-1]:
        sizes.append(sizes[-1] + max(int(GROWTH * sizes[-1]), 1))
    logged = np.array(sizes)[np.searchsorted(sizes, known, "right") - 1]
    rows, learned = learning.stretches(inputs, probabilities), probabilities.copy()
    for size in np.unique(logged[logged > 0]):
        log = slice(max(size - MAX_LOGGED, 0), size)
        learned[logged == size] = learning.update(rows[log], grades[log])(rows[logged == size])
    unlearned = learning.caution.answer(probabilities[logged == 0])
    return with_rows(learning.informed.answer(learned), logged == 0, unlearned)
