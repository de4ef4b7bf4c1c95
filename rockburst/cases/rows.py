"""Graded rows as arrays, and how to split them into folds without parting a group."""

from dataclasses import dataclass
from typing import Self

import numpy as np


@dataclass(frozen=True, eq=False)
class Rows:
    """Cases as arrays: `inputs` of the shape (rows, inputs), and each row's grade and group."""

    inputs: np.ndarray
    grades: np.ndarray
    groups: np.ndarray
    """Whole numbers, such as each row's site. No split may part the rows of one group."""
    weights: np.ndarray | None = None
    """How much each row counts in a learner's fit. It is the classifier's `sample_weight`."""

    def __len__(self) -> int:
        return len(self.grades)

    def __getitem__(self, index: np.ndarray) -> Self:
        weights = None if self.weights is None else self.weights[index]
        return type(self)(self.inputs[index], self.grades[index], self.groups[index], weights)


def group_folds(groups: np.ndarray, folds: int, seed: int | list[int]) -> np.ndarray:
    """Give each row a fold, so that groups stay whole and folds are of similar size.

    The grades play no part. Large groups tend to be placed first, which keeps the folds even. The
    order is noisy, because a strict one gives nearly the same folds for every seed when sites are
    few and uneven.
    """
    _, group, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    rng = np.random.default_rng(seed)
    fold_of = np.empty(len(sizes), int)
    filled = np.zeros(min(folds, len(sizes)), int)
    for index in np.argsort(-sizes * rng.lognormal(size=len(sizes))):
        fold_of[index] = filled.argmin()
        filled[fold_of[index]] += sizes[index]
    return fold_of[group]
