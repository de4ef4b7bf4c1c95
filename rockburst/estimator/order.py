"""Noticing grade words that scikit-learn has turned into numbers in alphabetical order.

`cross_val_predict(method="predict_proba")` and scikit-learn's own votes and stacks do that before
they call `fit`. The words are gone by then, so only the cases can show that the order is wrong.
"""

from typing import Any

import numpy as np
import pandas as pd

from rockburst.task.definition import Task

STANDARD_ERRORS = 4.5
"""How far from chance the better order must be. Shuffled grades get there once in 5,000 times."""
MARGIN = 0.2
"""By how much the better order must correlate more with the load than the given one does."""


def refuse_renumbered_words(task: Task, inputs: np.ndarray, grades: np.ndarray, y: Any) -> None:
    """Raise `ValueError` if `y` looks like an encoder's output and the cases contradict its order.

    Args:
        task: Says which features raise the grade. Without any, nothing can be told.
        inputs: Shape (rows, inputs).
        grades: Each row's grade as `y` gives it, from 0.
        y: As it was given to `fit`. An encoder gives an array of integers, and never a Series.
    """
    if not (isinstance(y, np.ndarray) and y.dtype.kind == "i"):
        return
    rising = np.array([task.quantities[name].rising for name in task.feature_names])
    ranks = pd.DataFrame(task.features(inputs)).rank(pct=True).fillna(0.5).to_numpy()
    load = pd.Series(ranks @ rising)
    if load.nunique() < 2 or len(np.unique(grades)) < 2:
        return
    reordered = load.groupby(grades).transform("mean").rank(method="dense")
    as_given, at_best = load.corr(pd.Series(grades)), load.corr(reordered)
    if at_best > STANDARD_ERRORS / np.sqrt(len(grades)) and at_best > as_given + MARGIN:
        order = ", ".join(map(str, load.groupby(y.ravel()).mean().sort_values().index))
        raise ValueError(
            f"The numbers in y do not rise with the grade: by load, their order is {order}. "
            "cross_val_predict and some other tools renumber words alphabetically, so give them "
            "the grades as numbers that rise with the grade. If these numbers are right, give y "
            "as a pandas Series."
        )
