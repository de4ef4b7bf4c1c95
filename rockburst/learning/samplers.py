"""Running any imbalanced-learn sampler, whether it adds rows, removes them or both."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from rockburst.cases.rows import Rows
from rockburst.learning.columns import Columns
from rockburst.learning.recipe import Component
from rockburst.task.definition import Task


def resample(
    task: Task,
    rows: Rows,
    sampler: Component | None,
    seed: int,
    spread: Callable[..., np.ndarray] = np.std,
) -> tuple[Rows, np.ndarray, list[str]]:
    """Run a sampler, and return its rows, a mask of the real ones, and notes on what it adapted.

    Only the inputs are sampled, so the derived features of a new row agree with its inputs. A new
    row takes its group, its weight and its categories from the nearest real row of its grade.
    """
    if sampler is None:
        return rows, np.ones(len(rows), bool), []
    from imblearn import FunctionSampler

    from rockburst.learning.adapting import fit_resample

    model = sampler.build_seeded(seed)
    columns = Columns.of(task, task.input_names, rows.inputs)
    values, numbers = columns(rows.inputs), np.isnan(columns.kinds)
    # Neighbours are sought in units of each input's `spread`. A user's function gets true units.
    scale = np.where(numbers & (not isinstance(model, FunctionSampler)), spread(values, axis=0), 1)
    scale[scale == 0] = 1
    points, grades, notes = fit_resample(model, values / scale, rows.grades)

    origin, copied = _nearest(values / scale, rows.grades, points, grades)
    inputs = rows.inputs[origin]
    inputs[np.ix_(~copied, columns.features[numbers])] = (points * scale)[~copied][:, numbers]
    # A row is real as many times as it was given. Further copies of it are the sampler's.
    given = np.bincount(_nearest(values, rows.grades, values, rows.grades)[0], minlength=len(rows))
    real = copied & (pd.Series(copied).groupby(origin).cumsum().to_numpy() <= given[origin])
    return replace(rows[origin], inputs=inputs, grades=grades), real, notes


def _nearest(
    known: np.ndarray, known_grades: np.ndarray, points: np.ndarray, grades: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Find each point's nearest known row of the same grade, and tell whether they are equal."""
    from scipy.spatial import KDTree

    nearest, equal = np.empty(len(points), int), np.empty(len(points), bool)
    for grade in np.unique(grades):
        own, asked = np.flatnonzero(known_grades == grade), grades == grade
        distinct, first = np.unique(known[own], axis=0, return_index=True)
        distances, found = KDTree(distinct).query(points[asked])
        nearest[asked], equal[asked] = own[first[found]], distances == 0
    return nearest, equal
