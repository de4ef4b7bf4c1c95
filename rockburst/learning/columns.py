"""From a task's features to the columns of numbers that a learner is given."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from rockburst.errors import Inapplicable
from rockburst.task.definition import Task


@dataclass(frozen=True, eq=False)
class Columns:
    """An encoder of features. A number is one column, and a category one for each of its kinds."""

    names: tuple[str, ...]
    features: np.ndarray
    """For each column, the position of its feature."""
    kinds: np.ndarray
    """For each column, the category that it marks with 1, or NaN if it holds a number."""
    typical: np.ndarray
    """What stands in for a feature that has no value, as after a division by zero."""

    @classmethod
    def of(cls, task: Task, features: tuple[str, ...], values: np.ndarray) -> Self:
        """Learn the columns from the training values of these features: (rows, features)."""
        columns, typical = [], []
        for position, (name, column) in enumerate(zip(features, values.T, strict=True)):
            known = column[~np.isnan(column)]
            typical.append(np.median(known) if len(known) else 0.0)
            if not task.is_category(name):
                columns.append((name, position, np.nan))
            else:
                labels = task.inputs[task.input_names.index(name)].categories
                columns += [
                    (f"{name}={labels[int(kind)]}", position, kind) for kind in np.unique(known)
                ]
        if not columns:
            raise Inapplicable("no training row has a value of these features")
        names, positions, kinds = zip(*columns, strict=True)
        return cls(names, np.array(positions), np.array(kinds), np.array(typical))

    def __call__(self, values: np.ndarray) -> np.ndarray:
        """Encode values of shape (rows, features) as an array of shape (rows, columns)."""
        spread = values.take(self.features, axis=1)
        numbers = np.where(np.isnan(spread), self.typical[self.features], spread)
        return np.where(np.isnan(self.kinds), numbers, spread == self.kinds)
