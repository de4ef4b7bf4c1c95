"""Answers for rows with missing or uncertain inputs: the mean over the values they could have.

Each such row becomes at most 64 equally likely versions of itself, however many of its inputs
are in doubt. The versions come from a Sobol sequence, so they are the same every time.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np

from rockburst.task.definition import Task
from rockburst.task.measurements import Measurements

ROWS_AT_ONCE = 20_000
"""Bounds memory: a kernel method needs room for these rows times its training cases."""
TINY = 1e-12
Predict = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True, eq=False)
class Imputer:
    """Fills in missing numbers, from a normal distribution of the training cases' inputs.

    An input that the task marks `log` is modelled by its logarithm.
    """

    task: Task
    mean: np.ndarray
    covariance: np.ndarray
    numeric: np.ndarray
    """Which inputs are numbers. A missing category is not filled in: it is a kind of its own."""

    @classmethod
    def of(cls, task: Task, inputs: np.ndarray) -> Self:
        """Fit the distribution to inputs of shape (cases, the task's inputs). NaN is missing."""
        values = _transformed(task, inputs)
        known = ~np.isnan(values)
        mean = np.nansum(values, axis=0) / np.maximum(known.sum(axis=0), 1)
        centred = np.where(known, values - mean, 0)
        covariance = centred.T @ centred / max(len(values) - 1, 1)
        variances = (centred**2).sum(axis=0) / np.maximum(known.sum(axis=0) - 1, 1)
        # The excess keeps this solvable when an input never varies, or is a multiple of another.
        np.fill_diagonal(covariance, variances * (1 + 1e-6) + TINY)
        numeric = np.array([each.kind != "category" for each in task.inputs])
        return cls(task, mean, covariance, numeric)

    def imputed(self, inputs: np.ndarray) -> np.ndarray:
        """Return the inputs, with each missing number replaced by its likeliest value."""
        gaps = np.isnan(inputs) & self.numeric
        if not gaps.any():
            return inputs
        filled = inputs.copy()
        for rows in rows_alike(gaps):
            filled[rows] = self._completed(inputs[rows][None], np.zeros((1, len(self.mean))))[0]
        return filled

    def average(
        self, predict: Predict, measured: Measurements, used: Sequence[str] | None = None
    ) -> np.ndarray:
        """Predict for each row, as the mean over the values that its doubtful inputs could have.

        Args:
            predict: Gives probabilities of shape (rows, grades) for inputs with no doubt.
            measured: The rows. An input is doubtful if it is missing, or has a range or deviation.
            used: The inputs that `predict` reads, if not all. No other is varied.
        """
        missing, stated = np.isnan(measured.values), measured.uncertain
        if 0 < len(measured) <= ROWS_AT_ONCE and not (missing | stated).any():
            return predict(measured.values)
        matters = self.numeric & [not used or name in used for name in self.task.input_names]
        probabilities = np.empty((len(measured), len(self.task.grades)))
        for alike in rows_alike(np.hstack([missing, stated])):
            doubtful = matters & (missing | stated)[alike[0]]
            shares = np.full((_count(doubtful, stated[alike[0]]), len(doubtful)), 0.5)
            shares[:, doubtful] = _sobol(int(doubtful.sum()), len(shares))
            for rows in np.array_split(alike, -(-len(alike) * len(shares) // ROWS_AT_ONCE)):
                versions = self._versions(measured[rows], shares)
                answers = predict(versions.reshape(-1, len(doubtful)))
                probabilities[rows] = answers.reshape(len(shares), len(rows), -1).mean(axis=0)
        return probabilities

    def versions(self, row: Measurements) -> np.ndarray:
        """Draw 64 equally likely versions of one row, in an array of shape (64, inputs)."""
        return self._versions(row, _sobol(len(self.mean), 64))[:, 0]

    def _versions(self, measured: Measurements, shares: np.ndarray) -> np.ndarray:
        """Put each doubtful input at the quantiles `shares`. Returns (versions, rows, inputs)."""
        from scipy.special import ndtri

        scores = ndtri(shares)
        scores /= np.maximum(scores.std(axis=0), TINY)  # so few points would be too narrow
        versions = measured.values + np.zeros((len(shares), 1, 1))
        for column in np.flatnonzero(measured.uncertain[0]).tolist():
            versions[..., column] += np.outer(
                2 * shares[:, column] - 1, measured.half_ranges[:, column]
            )
            versions[..., column] += np.outer(scores[:, column], measured.deviations[:, column])
            versions[..., column] = self._possible(versions[..., column], column)
        return self._completed(versions, scores)

    def _completed(self, versions: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """Fill the missing numbers, each `scores` deviations from what the others suggest."""
        blank = np.isnan(versions[0, 0])
        gap, known = blank & self.numeric, ~blank & self.numeric
        if not gap.any():
            return versions
        columns = np.flatnonzero(gap).tolist()
        slopes = np.column_stack([self._slopes(column, known) for column in columns])
        residual = np.eye(len(gap))[:, gap] - slopes
        spread = np.linalg.cholesky(residual.T @ self.covariance @ residual)
        given = np.where(known, _transformed(self.task, versions) - self.mean, 0)
        versions[..., gap] = self.mean[gap] + given @ slopes + (scores[:, gap] @ spread.T)[:, None]
        for column in columns:
            each, values = self.task.inputs[column], versions[..., column]
            values = np.exp(values) if each.log else values
            if each.below:
                upper = self.task.input_names.index(each.below)
                if not gap[upper]:
                    values = np.minimum(values, versions[..., upper] / 2)
            versions[..., column] = self._possible(values, column)
        return versions

    def _slopes(self, column: int, known: np.ndarray) -> np.ndarray:
        """Regress one input on those that are known. The other inputs get a slope of zero.

        An input with a direction is left out unless the filled-in value moves the risk the same
        way. Strong rocks tend to have a high Wet, for example, so a Wet that followed σc would
        make stronger rock look worse.
        """
        directions = np.array([each.direction for each in self.task.inputs])
        used = known.copy()
        while True:
            slopes = np.zeros(len(known))
            slopes[used] = np.linalg.solve(
                self.covariance[used][:, used], self.covariance[used, column]
            )
            agrees = np.sign(slopes) * directions[column] == directions
            contrary = used & (directions != 0) & ~agrees
            if not contrary.any():
                return slopes
            used &= ~contrary

    def _possible(self, values: np.ndarray, column: int) -> np.ndarray:
        """Clip the values of one input to its limits."""
        each = self.task.inputs[column]
        return np.clip(values, *(each.limits or (TINY if each.log else -np.inf, np.inf)))


def _transformed(task: Task, inputs: np.ndarray) -> np.ndarray:
    """Take logarithms of the inputs that the task marks `log`, and keep the others."""
    return logarithms(inputs, np.array([each.log for each in task.inputs]))


def logarithms(values: np.ndarray, which: np.ndarray) -> np.ndarray:
    """Take logarithms in the columns that `which` marks. Zero or less counts as very small."""
    return np.where(which, np.log(np.maximum(values, TINY)), values)


def rows_alike(marks: np.ndarray) -> Iterator[np.ndarray]:
    """Group the equal rows of a boolean matrix, and yield the row numbers of each group."""
    if not marks.any():
        if len(marks):
            yield np.arange(len(marks))
        return
    packed = np.ascontiguousarray(np.packbits(marks, axis=1))
    _, kinds, sizes = np.unique(
        packed.view(f"V{packed.shape[1]}").ravel(), return_inverse=True, return_counts=True
    )
    yield from np.split(np.argsort(kinds, kind="stable"), np.cumsum(sizes)[:-1])


def _count(doubtful: np.ndarray, stated: np.ndarray) -> int:
    """Choose how many versions a row gets. A stated range gets more than a missing value."""
    if not doubtful.any():
        return 1
    wanted = 4 * 2 ** int(doubtful.sum())
    if stated.any():
        wanted = max(wanted, 32)
    return min(wanted, 64)


@cache
def _sobol(dimensions: int, count: int) -> np.ndarray:
    """Return points that fill a unit cube evenly: one in the middle of each step of each axis."""
    if not dimensions:
        return np.empty((count, 0))
    from scipy.stats import qmc

    return qmc.Sobol(dimensions, scramble=False).random(count) + 0.5 / count
