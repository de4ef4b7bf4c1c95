"""Why a reach has its plan, in words and figures. The reasons are those of its worst row."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rockburst.app.report.next_steps import NextStep, next_steps
from rockburst.app.report.summary import Reach
from rockburst.app.words import figure, grade_words, or_worse, values
from rockburst.cases.sources import authors
from rockburst.model.explanation import contributions, nearest_cases
from rockburst.model.fitted import Model
from rockburst.model.sensitivity import load_input, turning_points
from rockburst.site.forecast import Forecast
from rockburst.tables.table import Table
from rockburst.task.definition import Task
from rockburst.task.language import _
from rockburst.task.measurements import Measurements

EXPLAINED = 400
"""Reaches times inputs, since each input of a reach takes dozens of further answers."""


@dataclass(frozen=True)
class Part:
    """What one input, or the uncertainty of them all, adds to a chance.

    Attributes:
        label: The input's symbol.
        value: Its value with its unit, or words that say that it was not measured.
        points: What it adds, in percentage points, or None if it was not measured.
    """

    label: str
    value: str
    points: float | None

    @property
    def signed(self) -> str:
        """The points with their sign, or "" for an input that was not measured."""
        if self.points is None:
            return ""
        return f"{round(self.points):+d}".replace("-", "−") if round(self.points) else "0"

    def __str__(self) -> str:
        points = f"({self.signed})" if self.signed else ""
        return " ".join(filter(None, [self.label, self.value, points]))


@dataclass(frozen=True)
class Case:
    """A training case, with the inputs that the model reads."""

    authors: str
    values: list[str]
    grade: int


@dataclass(frozen=True)
class Reason:
    """The reasons for one reach.

    Attributes:
        cause: The main reason, in a sentence that needs no rock mechanics, or "".
        event: What the chances are of, such as "moderate or worse".
        baseline: That chance for a typical training case of the mildest grade.
        chance: That chance for the reach's worst row.
        parts: What each input adds between the two, the largest first.
        values: The worst row's inputs, each range by its middle.
        cases: The training cases that are nearest to it.
        next_step: What is most worth measuring.
        turns: The stresses at which the plan would change, in sentences.
    """

    cause: str
    event: str
    baseline: float
    chance: float
    parts: list[Part]
    values: list[str]
    cases: list[Case]
    next_step: NextStep
    turns: list[str]


def explain(forecast: Forecast, table: Table, reaches: Sequence[Reach]) -> dict[Reach, Reason]:
    """Give the reasons for the reaches with the worst plans, as many as `EXPLAINED` allows."""
    model, modelled = forecast.model, [reach for reach in reaches if table.good[reach.worst]]
    modelled.sort(key=lambda reach: (-reach.plan, -reach.amount))
    chosen = modelled[: max(EXPLAINED // len(model.used), 1)]
    if not chosen:
        return {}
    task, rows = model.task, table.measured[[reach.worst for reach in chosen]]
    baselines, added = contributions(model, rows.values)
    nearest, steps = nearest_cases(model, rows.values), next_steps(model, table, chosen)
    cases = Measurements.exact(model.training.inputs)
    held = np.zeros(len(table.good), bool)
    held[table.good] = forecast.answer.held if forecast.answer.held is not None else False
    # A plan that the log holds up does not turn where its probabilities would.
    turns = _turns(model, rows, wanted=~held[[reach.worst for reach in chosen]])
    by_log = _("The plan stays at this grade until enough quieter ground like it has been logged.")
    reasons = {}
    for row, reach in enumerate(chosen):
        grade, own = reach.event, values(task, rows, row, model.used)
        points = dict(zip(task.input_names, 100 * added[row, :, grade:].sum(axis=1), strict=True))
        parts = [_part(task, n, value, points[n]) for n, value in zip(model.used, own, strict=True)]
        parts.sort(key=lambda part: 1 if part.points is None else -abs(part.points))
        baseline = baselines[row, grade:].sum()
        chance = forecast.probabilities[reach.worst, grade:].sum()
        if rows.uncertain[row].any():
            # The inputs' parts are those of the middles of their ranges.
            rest = 100 * (chance - baseline) - sum(points.values())
            parts.append(Part(_("Averaging over the uncertain inputs"), "", rest))
        similar = [
            Case(authors(model.cases["source"].iloc[at]), values(task, cases, at, model.used), seen)
            for at, seen in zip(nearest[row], model.training.grades[nearest[row]], strict=True)
        ]
        reasons[reach] = Reason(
            cause=by_log if held[reach.worst] else _cause(task, rows.values[row], parts[0]),
            event=or_worse(task, grade),
            baseline=baseline,
            chance=chance,
            parts=parts,
            values=values(task, Measurements.exact(rows.values), row, model.used),
            cases=similar,
            next_step=steps[row],
            turns=turns[row],
        )
    return reasons


def _part(task: Task, name: str, value: str, points: float) -> Part:
    """Label what one input adds to a chance with its symbol and value, or as not measured."""
    if value == "-":
        return Part(_(task[name].label), _("not measured"), None)
    return Part(_(task[name].label), f"{value} {task[name].unit}".rstrip(), points)


def _cause(task: Task, inputs: np.ndarray, largest: Part) -> str:
    """Say in one plain sentence what lies behind a row's answer."""
    if task.stresses:
        named = dict(zip(task.input_names, inputs, strict=True))
        ratio = named["sigma_theta"] / named["sigma_c"]
        if not np.isnan(ratio):
            sentence = _("The stress at the wall reaches {ratio:.0%} of the rock's strength.")
            return sentence.format(ratio=ratio)
    if not largest.points:
        return ""
    return _("It rests most on {input}, which is {value}.").format(
        input=largest.label, value=largest.value
    )


def _turns(model: Model, rows: Measurements, wanted: np.ndarray) -> list[list[str]]:
    """Say, for each `wanted` row, at which values of the load its plan would change."""
    sentences: list[list[str]] = [[] for _row in range(len(rows))]
    load = load_input(model)
    if load is None:
        return sentences
    loads = rows.values[:, model.task.input_names.index(load.name)]
    known = np.flatnonzero(wanted & ~np.isnan(loads))
    if not len(known):
        return sentences
    turns, plans = turning_points(model, rows[known], load)
    ways = [
        (np.floor, _("If {input} falls to {value}, plan for {grade}.")),
        (np.ceil, _("If {input} rises to {value}, plan for {grade}.")),
    ]
    for at, way in zip(*np.nonzero(~np.isnan(turns)), strict=True):
        # Rounded away from the row's own value, so that the other plan holds at the figure.
        (rounding, sentence), value = ways[way], turns[at, way]
        step = 10 ** (np.floor(np.log10(abs(value) or 1)) - 2)
        shown = f"{figure(rounding(value / step) * step)} {load.unit}".rstrip()
        grade = grade_words(model.task)[plans[at, way]]
        sentences[known[at]].append(sentence.format(input=_(load.label), value=shown, grade=grade))
    return sentences
