"""Which rows a task cannot take. Files, data frames and requests are refused in the same words."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rockburst.errors import UserError
from rockburst.task.cells.categories import positions
from rockburst.task.cells.columns import Column, read_numbers, settled
from rockburst.task.cells.grades import read_grades
from rockburst.task.cells.numerals import quoted
from rockburst.task.definition import UNKNOWN_CATEGORY, Input, Quantity, Task
from rockburst.task.language import _
from rockburst.task.matching import match_columns
from rockburst.task.measurements import Measurements
from rockburst.task.remarks import listing, no_remarks

LARGEST = 1e30
"""Learners that work in 32 bits overflow soon after this."""


def measure(task: Task, frame: pd.DataFrame) -> Measurements:
    """Read the task's inputs from a data frame. A `UserError` lists the rows at fault.

    A cell may be a number, a range, a mean with its deviation, or blank. A column is found by its
    input's name, symbol or another of its headers, in any case. Other columns are passed over,
    unless one looks like an input that would otherwise count as missing.

    >>> from rockburst.task.loading import shipped_task
    >>> rows = pd.DataFrame({"sigma_theta": [60], "UCS": ["110-140"], "Wet": [4]})
    >>> measure(shipped_task(), rows).values.tolist()
    [[60.0, 125.0, nan, 4.0]]
    """
    places, lookalikes = match_columns(task, tuple(map(str, frame.columns)))
    columns = {
        each.name: read_column(each, frame.iloc[:, places[each.name]])
        if each.name in places
        else Column.blank(len(frame))
        for each in task.inputs
    }
    for name, place in lookalikes:
        if (np.isnan(columns[name].values) & frame.iloc[:, place].notna().to_numpy()).any():
            raise UserError(_misnamed(quoted(frame.columns[place]), task[name]))
    if not places:
        raise UserError(
            _("The input has none of the columns {names}.").format(
                names=_(", ").join(task.input_names)
            )
        )
    _refuse(_("Some rows cannot be graded:"), find_problems(task, columns))
    return stacked(task, columns)


def settle(task: Task, frame: pd.DataFrame) -> Task:
    """Decide from these cases which inputs are numbers, and list the categories of the others."""
    places = match_columns(task, tuple(map(str, frame.columns)))[0]
    inputs = [
        settled(each, frame.iloc[:, places[each.name]]) if each.name in places else each
        for each in task.inputs
    ]
    return replace(task, inputs=tuple(inputs))


def observed_grades(task: Task, cells: Iterable[Any], scale: str | None = None) -> np.ndarray:
    """Read cells as grades counted from 0, with NaN for a blank. `scale` is as for `--grades`."""
    grades = read_grades(task, pd.Series(list(cells), dtype=object), scale)
    _refuse(_("Some grades cannot be read:"), grades.problems)
    return grades.values


def read_column(each: Input, cells: pd.Series) -> Column:
    """Read one input's cells as numbers, or as positions among its categories."""
    if each.kind == "category":
        return Column.exact(positions(cells, each.categories, UNKNOWN_CATEGORY))
    return read_numbers(cells)


def stacked(task: Task, columns: Mapping[str, Column]) -> Measurements:
    """Put the columns of the task's inputs side by side."""
    inputs = [columns[name] for name in task.input_names]
    values = np.column_stack([column.values for column in inputs])
    if not any(column.uncertain for column in inputs):
        return Measurements.exact(values)
    half_ranges = np.column_stack([column.half_ranges for column in inputs])
    return Measurements(values, half_ranges, np.column_stack([c.deviations for c in inputs]))


def find_problems(
    task: Task, columns: Mapping[str, Column], labels: Mapping[str, str] | None = None
) -> np.ndarray:
    """Say for each row which inputs are at fault and why, or "". `labels` replace their names."""
    problems = no_remarks(len(columns[task.input_names[0]].values))
    for each in task.inputs:
        column = columns[each.name]
        reasons = impossible(each, column)
        if each.below:
            values, bound = column.values, columns[each.below].values
            for row in np.flatnonzero((values >= bound) & (bound > 0)).tolist():
                if row not in reasons or values[row] < 10 * bound[row]:  # else a wrong unit
                    reasons[row] = _("{value} is not below {name} ({bound})").format(
                        value=_amount(each, values[row]),
                        name=each.below,
                        bound=_amount(each, bound[row]),
                    )
        if not each.optional:
            missing = np.flatnonzero(np.isnan(column.values)).tolist()
            reasons |= dict.fromkeys(missing, _("missing, and no grade can be given without it"))
        label = (labels or {}).get(each.name, each.name)
        for row, reason in (reasons | column.faults).items():
            problems[row] += f"{'; ' if problems[row] else ''}{label}: {reason}"
    return problems


def impossible(each: Quantity, column: Column) -> dict[int, str]:
    """Find the values, or ends of ranges, outside the limits. Give the reason by position."""
    low, high = getattr(each, "limits", None) or (-LARGEST, LARGEST)
    reasons = {}
    ends = [column.values]
    if column.uncertain:
        ends = [(column.values + side * column.half_ranges).round(9) for side in (1, -1)]
        for row in np.flatnonzero(column.deviations > high - low).tolist():
            reasons[row] = _("the deviation {value:g} is too large").format(
                value=column.deviations[row]
            )
    for values in ends:
        wrong = (values < low) | (values > high) | (each.log & (values <= 0))
        for row in np.flatnonzero(wrong).tolist():
            reasons[row] = _outside(each, values[row], low, high)
    return reasons


def _misnamed(header: str, missing: Quantity) -> str:
    """Say that a column looks like a missing input, and what to call it."""
    if missing.unit:
        message = _(
            "The column {header} looks like {name}, which is missing. "
            "Call it {name} and give it in {unit}, or leave it out."
        )
    else:
        message = _(
            "The column {header} looks like {name}, which is missing. "
            "Call it {name}, or leave it out."
        )
    return message.format(header=header, name=missing.name, unit=missing.unit)


def _outside(each: Quantity, value: float, low: float, high: float) -> str:
    """Say that a value is outside its limits and, for a stress, which unit it may be in."""
    if value <= 0 and (each.log or low > 0):
        return _("{value:g} is not above zero").format(value=value)
    fields = {"value": _amount(each, value), "low": f"{low:g}", "high": _amount(each, high)}
    if each.unit != "MPa" or np.isinf(value) or value < 0:
        return _("{value} is outside {low} to {high}").format(**fields)
    unit = "GPa" if value < low else "Pa" if value > 1000 * high else _("kPa or psi")
    return _("{value} is outside {low} to {high}, and looks like {unit}").format(
        **fields, unit=unit
    )


def _amount(each: Quantity, value: float) -> str:
    """Write a value with its quantity's unit, such as 1,250 MPa."""
    return f"{value:,.10g} {each.unit}".strip()


def _refuse(what: str, problems: np.ndarray) -> None:
    """Raise a `UserError` that lists the rows with problems under `what`, if any has one."""
    if problems.any():
        raise UserError(f"{what}\n{listing(np.arange(len(problems)) + 1, problems)}")
