"""Numbers, grades and a task's names, as a reader would write them."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np

from rockburst.tables.columns.vocabulary import names_in_words
from rockburst.task.definition import UNKNOWN_CATEGORY, Task
from rockburst.task.measurements import Measurements

_QUOTED_OR_NAME = re.compile(r"""(?<!\w)('[^']*'|"[^"]*"|--\w+ \S+)|\w+""")


def figure(value: float) -> str:
    """Four significant digits, or "-" for NaN."""
    return "-" if np.isnan(value) else f"{float(f'{value:.4g}') + 0.0:.10g}"


def percent(share: float) -> str:
    """Never 0% or 100%, which a forecast cannot promise."""
    return "<1%" if share < 0.005 else ">99%" if share > 0.995 else f"{share:.0%}"


def counted(count: int, one: str, several: str = "") -> str:
    return f"{count:,} {one if count == 1 else several or one + 's'}"


def between(low: str, high: str) -> str:
    return low if low == high else f"{low} to {high}"


def capital(text: str) -> str:
    """With a capital, unless it starts with a symbol such as σθ."""
    return text[0].upper() + text[1:] if text[:1].isascii() and text else text


def or_worse(names: Sequence[str], grade: int) -> str:
    return names[grade] + " or worse" * (grade < len(names) - 1)


def moved(names: Sequence[str], before: int, after: int) -> str:
    return f"still {names[after]}" if before == after else f"{names[after]}, was {names[before]}"


def plain(task: Task, text: str) -> str:
    """A message with symbols in place of identifiers. What it quotes from a file is left alone."""
    labels = _labels(task)
    return _QUOTED_OR_NAME.sub(lambda found: labels.get(found[0], found[0]), text)


def heading(task: Task, name: str) -> str:
    """Such as "σθ (MPa)"."""
    quantity = task[name]
    return f"{quantity.label} ({quantity.unit})" if quantity.unit else quantity.label


def values(task: Task, measured: Measurements, row: int, names: Iterable[str]) -> list[str]:
    """These inputs of one row, as numbers, ranges or categories."""
    return [_value(task, measured, row, task.input_names.index(name)) for name in names]


@lru_cache(maxsize=8)
def _labels(task: Task) -> dict[str, str]:
    """Names such as depth and grade are words already."""
    words = names_in_words(task)
    return {name: words[name] for name in words if name in task.quantities or "_" in name}


def _value(task: Task, measured: Measurements, row: int, column: int) -> str:
    value, each = measured.values[row, column], task.inputs[column]
    if each.kind == "category" and not np.isnan(value):
        return "another kind" if value == UNKNOWN_CATEGORY else each.categories[int(value)]
    half, deviation = measured.half_ranges[row, column], measured.deviations[row, column]
    text = f"{figure(value - half)}–{figure(value + half)}" if half > 0 else figure(value)
    return f"{text} ± {figure(deviation)}" if deviation > 0 else text
