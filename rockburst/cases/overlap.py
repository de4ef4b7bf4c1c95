"""Which rows of one table were already in another, exactly or nearly."""

from dataclasses import dataclass

import numpy as np

from rockburst.cases.copies import find_copies
from rockburst.cases.groups import certain_rocks, equal_rows
from rockburst.task.definition import Task


@dataclass(frozen=True, eq=False)
class Overlap:
    """Which rows of a table repeat known cases, or share their rock."""

    copies: np.ndarray
    """Pairs of a row and a known case that has its inputs, perhaps rounded, as (2, pairs)."""
    copied: np.ndarray
    """Whether each row is in one of those pairs."""
    same_rock: np.ndarray
    """Whether each row has the rock of a known case."""

    @property
    def seen(self) -> np.ndarray:
        """Whether each row is a copy or has a known rock, and so is no fair test."""
        return self.copied | self.same_rock


def overlap(task: Task, rows: np.ndarray, known: np.ndarray) -> Overlap:
    """Find the `rows` that are copies of `known` cases, or that have the rock of one.

    Both are arrays of the task's inputs.
    """
    both, count = np.vstack([known, rows]), len(known)
    kinds = equal_rows(both)
    first = np.unique(kinds, return_index=True)[1][kinds[count:]]
    equal = np.flatnonzero(first < count)
    copies = np.hstack([np.stack([equal, first[equal]]), find_copies(task, rows, known)])
    rock = certain_rocks(task, both)
    same_rock = np.isin(rock[count:], rock[:count]) & (rock[count:] >= 0)
    return Overlap(copies, np.isin(np.arange(len(rows)), copies[0]), same_rock)
