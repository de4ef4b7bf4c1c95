"""Why a reach has its plan, in words and figures. Its worst row speaks for it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rockburst.app.report.next_steps import NextStep, next_steps
from rockburst.app.report.summary import Reach
from rockburst.app.words import figure, or_worse, values
from rockburst.cases.sources import authors
from rockburst.model.explanation import contributions, nearest_cases
from rockburst.model.fitted import Model
from rockburst.model.sensitivity import load_input, turning_points
from rockburst.tables.table import Table
from rockburst.task.measurements import Measurements

EXPLAINED = 2000
"""Reaches times inputs, since each input of a reach takes dozens of further answers."""


@dataclass(frozen=True)
class Part:
    label: str
    value: str
    points: float
    """What it adds to the chance, in percentage points."""

    @property
    def signed(self) -> str:
        return f"{round(self.points):+d}".replace("-", "−") if round(self.points) else "0"

    def __str__(self) -> str:
        return f"{self.label} {self.value} ({self.signed})"


@dataclass(frozen=True)
class Case:
    authors: str
    values: list[str]
    grade: int


@dataclass(frozen=True)
class Reason:
    event: str
    """What the chances are of, such as "moderate or worse"."""
    typical: float
    chance: float
    parts: list[Part]
    """The largest first."""
    values: list[str]
    cases: list[Case]
    next_step: NextStep
    turns: list[str]


def explain(model: Model, table: Table, reaches: Sequence[Reach]) -> dict[Reach, Reason]:
    """The reasons for the reaches with the worst plans, as many as `EXPLAINED` allows."""
    chosen = sorted(reaches, key=lambda reach: -reach.plan)[: EXPLAINED // len(model.used)]
    if not chosen:
        return {}
    task, rows = model.task, table.measured[[reach.worst for reach in chosen]]
    typical, added = contributions(model, rows)
    nearest, steps = nearest_cases(model, rows.values), next_steps(model, table, chosen)
    turns, cases = _turns(model, rows), Measurements.exact(model.training.inputs)
    reasons = {}
    for row, reach in enumerate(chosen):
        grade, own = reach.event, values(task, rows, row, model.used)
        points = dict(zip(task.input_names, 100 * added[row, :, grade:].sum(axis=1), strict=True))
        parts = [
            Part(task[name].label, _with_unit(value, task[name].unit), points[name])
            for name, value in zip(model.used, own, strict=True)
        ]
        similar = [
            Case(authors(model.cases["source"].iloc[at]), values(task, cases, at, model.used), seen)
            for at, seen in zip(nearest[row], model.training.grades[nearest[row]], strict=True)
        ]
        reasons[reach] = Reason(
            event=or_worse(task.grade_names, grade),
            typical=typical[grade:].sum(),
            chance=typical[grade:].sum() + added[row, :, grade:].sum(),
            parts=sorted(parts, key=lambda part: -abs(part.points)),
            values=own,
            cases=similar,
            next_step=steps[row],
            turns=turns[row],
        )
    return reasons


def _turns(model: Model, rows: Measurements) -> list[list[str]]:
    """For each row, the values of the load at which its plan would change."""
    sentences: list[list[str]] = [[] for _ in range(len(rows))]
    if not (load := load_input(model)):
        return sentences
    known = np.flatnonzero(~np.isnan(rows.values[:, model.task.input_names.index(load.name)]))
    for verb, up in (("falls", False), ("rises", True)) if len(known) else ():
        for row, value, plan in zip(
            known, *turning_points(model, rows[known], load, up), strict=True
        ):
            if np.isnan(value):
                continue
            # Rounded away from the row's own value, so that the other plan holds at the figure.
            step = 10 ** (np.floor(np.log10(abs(value) or 1)) - 2)
            shown = figure((np.ceil if up else np.floor)(value / step) * step)
            amount, name = _with_unit(shown, load.unit), model.task.grade_names[plan]
            sentences[row].append(f"If {load.label} {verb} to {amount}, plan for {name}.")
    return sentences


def _with_unit(value: str, unit: str) -> str:
    return "not measured" if value == "-" else f"{value} {unit}".rstrip()
