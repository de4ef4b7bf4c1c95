"""Numbers, grades and a task's names, as a reader would write them."""

import re
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from rockburst.tables.columns.vocabulary import names_in_words
from rockburst.task.definition import UNKNOWN_CATEGORY, Task
from rockburst.task.language import _
from rockburst.task.measurements import Measurements

_QUOTED_OR_NAME = re.compile(r"""(?<!\w)('[^']*'|"[^"]*"|--\w+ \S+)|\w+""")


def figure(value: float, digits: int = 4) -> str:
    """Write a number with this many significant digits, or "-" for NaN."""
    return "-" if np.isnan(value) else f"{float(f'{value:.{digits}g}') + 0.0:.10g}"


def percent(share: float) -> str:
    """Write a chance as a percentage, but never as 0% or 100%, which no forecast can promise."""
    return "<1%" if share < 0.005 else ">99%" if share > 0.995 else f"{share:.0%}"


def between(low: str, high: str) -> str:
    """Write a range, or its one value if both ends are the same."""
    return low if low == high else _("{low} to {high}").format(low=low, high=high)


def capital(text: str) -> str:
    """Start a text with a capital, unless it starts with a symbol such as σθ."""
    return text[0].upper() + text[1:] if text[:1].isascii() and text else text


def grade_words(task: Task) -> list[str]:
    """Name each grade in the reader's language. A bare number becomes "grade 1"."""
    return [
        _("grade {number}").format(number=name) if name.isdigit() else _(name)
        for name in task.grade_names
    ]


def or_worse(task: Task, grade: int) -> str:
    """Name a grade together with those above it, as in "moderate or worse"."""
    name = grade_words(task)[grade]
    return name if grade == len(task.grades) - 1 else _("{grade} or worse").format(grade=name)


def plain(task: Task, text: str) -> str:
    """Put symbols in place of identifiers in a message. What it quotes is left alone."""
    labels = _labels(task)
    return _QUOTED_OR_NAME.sub(lambda found: labels.get(found[0], found[0]), text)


def heading(task: Task, name: str) -> str:
    """Write the heading of a quantity's column, such as "σθ (MPa)"."""
    quantity, label = task[name], _(task[name].label)
    return f"{label} ({quantity.unit})" if quantity.unit else label


def values(task: Task, measured: Measurements, row: int, names: Iterable[str]) -> list[str]:
    """Write some inputs of one row as numbers, ranges or categories."""
    return [_value(task, measured, row, task.input_names.index(name)) for name in names]


@lru_cache(maxsize=8)
def _labels(task: Task) -> dict[str, str]:
    """Give the symbol for each identifier. Names such as depth and grade are words already."""
    words = names_in_words(task)
    return {name: words[name] for name in words if name in task.quantities or "_" in name}


def _value(task: Task, measured: Measurements, row: int, column: int) -> str:
    """Write one input of one row as a number, a range or a category, with any ± error."""
    value, each = measured.values[row, column], task.inputs[column]
    if each.kind == "category" and not np.isnan(value):
        return _("another kind") if value == UNKNOWN_CATEGORY else each.categories[int(value)]
    half, deviation = measured.half_ranges[row, column], measured.deviations[row, column]
    text = f"{figure(value - half)}–{figure(value + half)}" if half > 0 else figure(value)
    return f"{text} ± {figure(deviation, 2)}" if deviation > 0 else text
