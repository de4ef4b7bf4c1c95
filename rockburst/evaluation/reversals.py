"""Finding reversals: answers that call more stress safer, or stronger rock worse."""

from dataclasses import dataclass
from itertools import product
from typing import Self

import numpy as np

from rockburst.learning.imputer import Imputer
from rockburst.model.answer import Answer
from rockburst.task import formulas
from rockburst.task.definition import Task

CASES = 6
"""How many training cases each input is varied in."""
QUANTILES = np.linspace(0.05, 0.95, 8)
"""The values that it is given, among those of the training cases."""


@dataclass(frozen=True, eq=False)
class ProbeRows:
    """Rows on which a model's answers are checked against the task's directions."""

    inputs: np.ndarray
    """Of shape (rows, the task's inputs). NaN is a missing input."""
    pairs: np.ndarray
    """Row numbers, of shape (2, pairs). The second row of a pair is never the safer one: it differs
    only by more of a rising quantity, or by less of a falling one."""

    @classmethod
    def of(cls, task: Task, training: np.ndarray) -> Self:
        """Build the task's own grid, and vary each input with a direction in a few training cases.

        The cases are varied whole, and again with their other optional inputs missing.
        """
        filled = Imputer.of(task, training).imputed(training)
        cases = filled[np.linspace(0, len(filled) - 1, CASES).astype(int)]
        grid, series = _grid(task, cases[0])
        blocks = [grid, cases]
        for column, each in enumerate(task.inputs):
            if not each.direction:
                continue
            values = np.quantile(filled[:, column], QUANTILES)[:: each.direction]
            for rows in _varied(task, cases, column, values):
                series.append(sum(map(len, blocks)) + np.arange(len(rows)))
                blocks.append(rows)
        pairs = [numbers[np.array(np.triu_indices(len(numbers), 1))] for numbers in series]
        return cls(np.vstack(blocks), np.hstack([np.empty((2, 0), int), *pairs]))

    def scores(self, answer: Answer) -> dict[str, float]:
        """Measure the largest falls in an answer for these rows, within any pair.

        `reversal` is the fall of the expected grade. `plan_reversal` is, wherever `plan_for`
        falls, the fall in the chance of reaching the grade that was planned for. A count of grades
        could not tell a change of mind from a flicker at the threshold.
        """
        (before, after), plan = self.pairs, answer.plan_for
        levels = np.arange(answer.probabilities.shape[1])
        lost = answer.probabilities[before] - answer.probabilities[after]
        chance_lost = lost.sum(axis=1, where=plan[before, None] <= levels)
        return {
            "reversal": float(np.max(lost @ levels, initial=0)),
            "plan_reversal": float(chance_lost.max(where=plan[after] < plan[before], initial=0)),
        }


def _grid(task: Task, case: np.ndarray) -> tuple[np.ndarray, list[np.ndarray]]:
    """Return every combination of the task's probe values, and the series of rows to compare.

    An input that the probes do not set is as in this case. A series runs from safe to dangerous.
    """
    values = task.probes.values
    grid = np.array(list(product(*map(sorted, values.values()))), float)
    columns = dict(zip(values, grid.T, strict=True))
    columns |= {name: formulas.evaluate(text, columns) for name, text in task.probes.inputs.items()}
    inputs = [
        columns.get(name, np.full(len(grid), value))
        for name, value in zip(task.input_names, case, strict=True)
    ]
    numbers = np.arange(len(grid)).reshape([len(each) for each in values.values()])
    series = []
    for axis, name in enumerate(values):
        # Along σc the grid holds σθ/σc fixed, so σθ rises too and nothing can be said.
        moves_other_inputs = name in task.input_names and any(
            name in formulas.names_in(text) for text in task.probes.inputs.values()
        )
        if task[name].direction and not moves_other_inputs:
            along = np.moveaxis(numbers, axis, -1).reshape(-1, numbers.shape[axis])
            series += list(along[:, :: task[name].direction])
    return np.column_stack(inputs), series


def _varied(task: Task, cases: np.ndarray, column: int, values: np.ndarray) -> list[np.ndarray]:
    """Return, for each case, the rows in which one input takes each of these values."""
    optional = np.array([each.optional for each in task.inputs])
    optional[column] = False
    if optional.any():
        cases = np.vstack([cases, np.where(optional, np.nan, cases)])
    series = []
    for case in cases:
        rows = np.tile(case, (len(values), 1))
        rows[:, column] = values
        series.append(rows[_possible(task, rows)])
    return series


def _possible(task: Task, rows: np.ndarray) -> np.ndarray:
    """Mark the rows in which no input has reached the one that it must stay `below`."""
    possible = np.ones(len(rows), bool)
    for column, each in enumerate(task.inputs):
        if each.below:
            possible &= ~(rows[:, column] >= rows[:, task.input_names.index(each.below)])
    return possible
