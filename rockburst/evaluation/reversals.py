"""Does a model ever say that more of a rising input, such as a stress, is safer?"""

from dataclasses import dataclass
from itertools import product
from typing import Self

import numpy as np

from rockburst.learning.imputer import Imputer
from rockburst.model.answer import Answer
from rockburst.task import formulas
from rockburst.task.definition import Task

CASES = 6
STEPS = np.linspace(0.05, 0.95, 8)


@dataclass(frozen=True, eq=False)
class ProbeRows:
    inputs: np.ndarray
    rises: np.ndarray
    """Pairs of rows, (2, pairs), in which the second differs only by more of one rising input."""

    @classmethod
    def of(cls, task: Task, training: np.ndarray) -> Self:
        """The task's own probes, and a few training cases with each other rising input varied."""
        filled = Imputer.of(task, training).imputed(training)
        cases = filled[np.linspace(0, len(filled) - 1, CASES).astype(int)]
        blocks, lines = [_stated(task, cases[0]), cases], []
        numbers = np.arange(len(blocks[0])).reshape([*map(len, task.probes.values.values())] or -1)
        for axis, name in enumerate(task.probes.values):
            if task[name].rising:
                lines.append(np.moveaxis(numbers, axis, -1).reshape(-1, numbers.shape[axis]))
        for column, each in enumerate(task.inputs):
            if each.rising and each.name not in {*task.probes.values, *task.probes.inputs}:
                varied = np.repeat(cases, len(STEPS), axis=0)
                varied[:, column] = np.tile(np.quantile(filled[:, column], STEPS), CASES)
                lines.append(sum(map(len, blocks)) + np.arange(len(varied)).reshape(CASES, -1))
                blocks.append(varied)
        pairs = [
            line.T[np.array(np.triu_indices(line.shape[1], 1))].reshape(2, -1) for line in lines
        ]
        return cls(np.vstack(blocks), np.hstack([np.empty((2, 0), int), *pairs]))

    def scores(self, answer: Answer) -> dict[str, float]:
        """The largest falls in an answer for these rows, as a rising input rises by any amount.

        `reversal` is the fall of the expected grade. `plan_reversal` is, wherever `plan_for`
        falls, the fall in the chance of reaching the grade that was planned for. A count of grades
        could not tell a change of mind from a flicker at the threshold.
        """
        (before, after), plan = self.rises, answer.plan_for
        levels = np.arange(answer.probabilities.shape[1])
        lost = answer.probabilities[before] - answer.probabilities[after]
        chance_lost = lost.sum(axis=1, where=plan[before, None] <= levels)
        return {
            "reversal": float(np.max(lost @ levels, initial=0)),
            "plan_reversal": float(chance_lost.max(where=plan[after] < plan[before], initial=0)),
        }


def _stated(task: Task, case: np.ndarray) -> np.ndarray:
    """Every combination of the task's probe values. Any other input is as in this case."""
    grid = np.array(list(product(*map(sorted, task.probes.values.values()))), float)
    columns = dict(zip(task.probes.values, grid.T, strict=True))
    columns |= {name: formulas.evaluate(text, columns) for name, text in task.probes.inputs.items()}
    return np.column_stack(
        [
            columns.get(name, np.full(len(grid), value))
            for name, value in zip(task.input_names, case, strict=True)
        ]
    )
