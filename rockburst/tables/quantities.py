"""The measured columns of a table as numbers in the task's units, or as categories."""

import re
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from rockburst.mechanics.survey import in_weight_units, not_circles
from rockburst.tables.columns.candidates import Candidate
from rockburst.tables.columns.layout import Layout
from rockburst.tables.columns.placing import Place
from rockburst.tables.rows import written_out
from rockburst.task import units
from rockburst.task.cells.columns import Column, read_numbers, settled
from rockburst.task.cells.numerals import EITHER, NO_VALUE, decimal_mark, doubt, quoted
from rockburst.task.definition import Input, Quantity, Task
from rockburst.task.validation import impossible, read_column


@dataclass(eq=False)
class Quantities:
    task: Task
    """With the kinds, categories and units that the table has shown."""
    decimal: str | None
    columns: dict[str, Column] = field(default_factory=dict)
    as_written: dict[str, np.ndarray] = field(default_factory=dict)
    """The quantities whose cells are all plain numbers or blank, in the file's own units."""
    converted: dict[str, str] = field(default_factory=dict)
    """The file's unit of each quantity that it gives in another than the task's."""


def read_quantities(task: Task, layout: Layout) -> Quantities:
    places = layout.measurements
    texts = {
        c.header: written_out(layout.cells[c.header]) for p in places.values() for c in p.values()
    }
    decimal: str | None = "."
    if any(_runs_to_thousands(each) for place in places.values() for each in place.values()) or any(
        cells.str.contains(",", regex=False).any() for cells in texts.values()
    ):
        decimal = decimal_mark(pd.concat([cells.drop_duplicates() for cells in texts.values()]))
    inputs = [_settled(each, layout, texts, decimal) for each in task.inputs]
    read = Quantities(replace(task, inputs=tuple(inputs)), decimal)

    for name, place in places.items():
        quantity = read.task.quantities.get(name, layout.quantities[name])
        cells = texts[next(iter(place.values())).header]
        if isinstance(quantity, Input) and quantity.kind == "category":
            formulas = np.flatnonzero(cells.str.startswith("=")).tolist()
            faults = {row: f"{quoted(cells.iloc[row])} {NO_VALUE}" for row in formulas}
            read.columns[name] = read_column(quantity, cells).refusing(faults)
        elif name == "shape" and name not in task.quantities:
            read.columns[name] = not_circles(cells)
        else:
            read.columns[name] = _numbers(read, quantity, place, texts)
    for name in read.columns.keys() - task.input_names:
        read.columns[name] = _checked(layout.quantities[name], read.columns)
    return read


def _settled(
    each: Input, layout: Layout, texts: dict[str, pd.Series], decimal: str | None
) -> Input:
    if each.name not in layout.measurements:
        return each
    first = next(iter(layout.measurements[each.name].values()))
    if each.kind is None and not each.unit:
        each = replace(each, unit=layout.quantities[each.name].unit or first.meaning.unit or "")
    return settled(each, texts[first.header][layout.ragged == ""], decimal)


def _numbers(
    read: Quantities, quantity: Quantity, place: Place, texts: dict[str, pd.Series]
) -> Column:
    parts = {}
    # A unit that is stated above one end of a range holds for the other.
    stated = next((each.meaning.unit for each in place.values() if each.meaning.unit), None)
    for part, each in place.items():
        unit = each.meaning.unit or stated
        column = _parsed(texts[each.header], each, unit or quantity.unit, read.decimal)
        plain = not (column.faults or column.uncertain or np.isinf(column.values).any())
        if plain and len(place) == 1:
            read.as_written[quantity.name] = column.values
        size = units.alike(quantity.unit).get(unit or quantity.unit, None if quantity.unit else 1.0)
        if size is None:
            reason = f"is in {unit}, and the model takes {quantity.unit}"
            column = column.refusing(dict.fromkeys(np.flatnonzero(column.filled).tolist(), reason))
        elif size != 1:
            column, read.converted[quantity.name] = column.scaled(size), str(unit)
        elif not unit and quantity.unit in units.WEIGHT:
            column = in_weight_units(column)
        parts[part] = column
    return _combined(parts)


def _parsed(cells: pd.Series, each: Candidate, unit: str, decimal: str | None) -> Column:
    column = read_numbers(cells, decimal)
    if column.faults and unit:  # The column's own unit may be repeated in its cells.
        suffix = rf"(?i)([0-9])\s*{re.escape(unit).replace('deg', '(?:deg|°)')}$"
        column = read_numbers(cells := cells.str.replace(suffix, r"\1", regex=True), decimal)
    if not decimal and _runs_to_thousands(each):
        rows = np.flatnonzero(cells.str.fullmatch(EITHER)).tolist()
        column = column.refusing({row: doubt(cells.iloc[row]) for row in rows})
    return column


def _runs_to_thousands(each: Candidate) -> bool:
    """Whether even a point may group the digits of this column."""
    return each.meaning.name == "depth" or units.STRESS.get(each.meaning.unit or "", 1) < 0.01


def _combined(parts: dict[str | None, Column]) -> Column:
    """One column from those of a value, its deviation and the ends of its range."""
    if len(parts) == 1:
        return parts[None]
    column = parts.get(None) or Column.blank(len(parts["min"].values))
    faults = {row: why for part in parts.values() for row, why in part.faults.items()}
    if "sd" in parts:
        given = np.nan_to_num(parts["sd"].values)
        checks = {"its deviation is below zero": given < 0}
        column = replace(column, deviations=np.where(given > 0, given, column.deviations))
    else:
        low, high = parts["min"].values, parts["max"].values
        checks = {
            "has only one end of its range": np.isnan(low) != np.isnan(high),
            "its minimum is above its maximum": low > high,
            "lies outside its own range": (column.values < low) | (column.values > high),
        }
        ranges = Column((low + high) / 2, (high - low) / 2, np.zeros(len(low)), {})
        column = column.updated(low <= high, ranges)
    for reason, rows in checks.items():
        faults = dict.fromkeys(np.flatnonzero(rows).tolist(), reason) | faults
    return column.refusing(faults)


def _checked(quantity: Quantity, columns: dict[str, Column]) -> Column:
    """A column that inputs are derived from, with a fault in place of each impossible value."""
    column = columns[quantity.name]
    reasons = impossible(quantity, column)
    if (above := getattr(quantity, "below", None)) in columns:
        rows = np.flatnonzero(column.values > columns[above].values).tolist()
        reasons |= dict.fromkeys(rows, f"exceeds {above}")
    return column.refusing(reasons)
