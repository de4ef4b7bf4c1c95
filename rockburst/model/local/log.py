"""Which rows are a site's log: those that have an observed grade."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rockburst.errors import UserError
from rockburst.task.definition import Task
from rockburst.task.measurements import Measurements
from rockburst.task.spelling import key
from rockburst.task.validation import observed_grades

OBSERVED = "observed"
"""The column of a data frame or a request that holds the grades of excavated stretches."""
MAX_LOGGED = 2000


def observed_in(table: pd.DataFrame, task: Task, scale: str | None) -> np.ndarray:
    """Each row's grade from 0, or NaN. Only the column `observed` counts, and never `grade`."""
    places = [
        place
        for place, header in enumerate(map(str, table.columns))
        if key(header) in (OBSERVED, f"{OBSERVED}grade") and header not in task.input_names
    ]
    if len(places) > 1:
        raise UserError("Two columns hold observed grades. Keep one.")
    if not places:
        return np.full(len(table), np.nan)
    return observed_grades(task, table.iloc[:, places[0]], scale)


def graded_rows(
    measured: Measurements, grades: ArrayLike, task: Task
) -> tuple[Measurements, np.ndarray]:
    """The rows whose grade is not NaN, and their grades as integers."""
    grades, levels = np.asarray(grades, float), len(task.grades)
    if grades.shape != (len(measured),):
        raise UserError(f"There are {len(measured)} stretches, but {grades.size} grades.")
    graded = ~np.isnan(grades)
    if not np.isin(grades[graded], range(levels)).all():
        raise UserError(f"A grade is a whole number from 0 to {levels - 1}.")
    if graded.sum() > MAX_LOGGED:
        raise UserError(
            f"A log may have {MAX_LOGGED:,} graded stretches, not {graded.sum():,}. "
            "Keep the latest, or train on them all with data.extra."
        )
    return measured[graded], grades[graded].astype(int)
