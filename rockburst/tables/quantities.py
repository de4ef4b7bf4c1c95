"""The measured columns of a table as numbers in the task's units, or as categories."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from rockburst.mechanics.survey import AZIMUTHS, as_azimuths, in_weight_units, not_circles
from rockburst.tables import conventions, rows
from rockburst.tables.columns.candidates import Candidate
from rockburst.tables.columns.layout import Layout
from rockburst.tables.columns.placing import ColumnsByPart
from rockburst.tables.columns.vocabulary import is_literal
from rockburst.tables.options import ReadOptions
from rockburst.task import units
from rockburst.task.cells.columns import Column, read_numbers, settled
from rockburst.task.cells.numerals import EITHER, NotANumber, decimal_mark, two_readings
from rockburst.task.definition import Derived, Input, Quantity, Task
from rockburst.task.language import _
from rockburst.task.validation import impossible, read_column

SMALLEST_PERCENTAGE = 2
"""A bare ratio below this is a fraction, and one above it may be a percentage."""


@dataclass(eq=False)
class Quantities:
    """What a table's measured columns hold.

    Attributes:
        task: With the kinds, categories and units that the table has shown.
        layout: Without the rows that are no cases.
        decimal: The file's decimal mark, or None if it does not show which it has.
        columns: Each quantity in the task's unit, by name.
        as_written: The quantities whose cells are all plain numbers or blank, in the file's units.
        converted: The file's unit of each quantity that it gives in another than the task's.
        unreadable: For each quantity, the positions of the cells that are no numbers.
        cover_ends: (rows, 2): the cover where each row starts and ends, if the table gives both.
        summary_rows, footnote_rows: The numbers of the rows that were left out as such.
        negated: Whether the file writes compression as negative.
        induced: Whether σ1 is the stress at the wall.
    """

    task: Task
    layout: Layout
    decimal: str | None
    columns: dict[str, Column] = field(default_factory=dict)
    as_written: dict[str, np.ndarray] = field(default_factory=dict)
    converted: dict[str, str] = field(default_factory=dict)
    unreadable: dict[str, list[int]] = field(default_factory=dict)
    cover_ends: np.ndarray | None = None
    summary_rows: np.ndarray = field(default_factory=lambda: np.array([], int))
    footnote_rows: np.ndarray = field(default_factory=lambda: np.array([], int))
    negated: bool = False
    induced: bool = False


def read_quantities(task: Task, layout: Layout, options: ReadOptions) -> Quantities:
    """Read the measured columns of a table, without its totals and footnotes."""
    read = _read_columns(task, layout, options)
    categories = [each.name for each in read.task.inputs if each.kind == "category"]
    numbers = [column.values for name, column in read.columns.items() if name not in categories]
    values = np.column_stack(numbers or [np.full(len(layout.cells), np.nan)])
    summaries = rows.summaries(layout.cells, layout.headers_of(categories), values)
    footnotes = rows.footnotes(layout.cells) & ~summaries
    dropped = summaries | footnotes
    if dropped.any() and not dropped.all():
        read = _read_columns(task, layout.without(dropped), options)
        read.summary_rows = layout.cells.index.to_numpy()[summaries]
        read.footnote_rows = layout.cells.index.to_numpy()[footnotes]

    if task.stresses:
        layout = read.layout
        read.columns, read.negated = conventions.with_compression_positive(
            layout, read.columns, options
        )
        read.induced = conventions.are_induced(layout, read.columns, options)
    for name in read.columns.keys() - task.input_names:
        read.columns[name] = _within_limits(layout.quantities[name], read)
    return read


def _read_columns(task: Task, layout: Layout, options: ReadOptions) -> Quantities:
    """Read each measured column as numbers in the task's units, or as categories."""
    groups = layout.measurements
    columns = [each for group in groups.values() for each in group.values()]
    texts = {each.header: rows.written_out(layout.cells[each.header]) for each in columns}
    decimal: str | None = "."
    has_commas = any(cells.str.contains(",", regex=False).any() for cells in texts.values())
    if has_commas or any(map(_runs_to_thousands, columns)):
        decimal = decimal_mark(pd.concat([cells.drop_duplicates() for cells in texts.values()]))
    lenient = options.unreadable == "missing"
    inputs = [_settled(each, layout, texts, decimal, lenient) for each in task.inputs]
    read = Quantities(replace(task, inputs=tuple(inputs)), layout, decimal)

    for name, group in groups.items():
        quantity = read.task.quantities.get(name, layout.quantities[name])
        cells = texts[next(iter(group.values())).header]
        if isinstance(quantity, Input) and quantity.kind == "category":
            formulas = np.flatnonzero(cells.str.startswith("=")).tolist()
            faults = {row: str(NotANumber(cells.iloc[row])) for row in formulas}
            read.columns[name] = read_column(quantity, cells).refusing(faults)
        elif name == "shape" and name not in task.quantities:
            read.columns[name] = not_circles(cells)
        else:
            read.columns[name] = _numbers(read, quantity, group, texts, lenient)
    return read


def _settled(
    each: Input, layout: Layout, texts: dict[str, pd.Series], decimal: str | None, lenient: bool
) -> Input:
    """The input with the kind, unit and categories that its column shows."""
    if each.name not in layout.measurements:
        return each
    first = next(iter(layout.measurements[each.name].values()))
    cells = texts[first.header][layout.ragged == ""]
    if each.kind is None:
        unit = each.unit or layout.quantities[each.name].unit or first.meaning.unit
        each = replace(each, unit=unit or "")
        # Where cells such as * are missing values, one that fills most rows counts only once.
        sample = (cells.drop_duplicates() if lenient else cells).str.removesuffix("%")
        if not each.categories and settled(each, sample, decimal).kind == "number":
            return replace(each, kind="number")
    return settled(each, cells, decimal)


def _numbers(
    read: Quantities,
    quantity: Quantity,
    group: ColumnsByPart,
    texts: dict[str, pd.Series],
    lenient: bool,
) -> Column:
    """One quantity in the task's unit. If `lenient`, a cell that is no number is blank."""
    parts = {}
    # A unit that is stated above one end of a range holds for the other.
    stated = next((each.meaning.unit for each in group.values() if each.meaning.unit), None)
    for part, each in group.items():
        unit, cells = each.meaning.unit or stated, texts[each.header]
        column = _parsed(cells, each, read.decimal)
        plain = not (column.faults or column.uncertain or np.isinf(column.values).any())
        if plain and len(group) == 1 and quantity.name not in AZIMUTHS:
            read.as_written[quantity.name] = column.values
        if not quantity.unit and ("%" in each.header or column.faults):
            column = _with_percentages(cells, quantity, read.decimal) or column
        if column.faults:
            read.unreadable.setdefault(quantity.name, []).extend(sorted(column.faults))
            if lenient:
                column = replace(column, faults={})
        size = units.alike(quantity.unit).get(unit or quantity.unit, None if quantity.unit else 1.0)
        if size is None:
            reason = _("is in {unit}, and the model takes {wanted}")
            reason = reason.format(unit=unit, wanted=quantity.unit)
            column = column.refusing(dict.fromkeys(np.flatnonzero(column.filled).tolist(), reason))
        elif size != 1:
            column, read.converted[quantity.name] = column.scaled(size), str(unit)
        elif not unit and quantity.unit in units.WEIGHT:
            column = in_weight_units(column)
        parts[part] = column
    if quantity.name == "depth" and "min" in group and group["min"].meaning.at_end:
        start, end = parts["min"], parts["max"]
        read.cover_ends = np.column_stack([start.values, end.values])
        falling = start.values > end.values
        parts |= {"min": start.updated(falling, end), "max": end.updated(falling, start)}
    return _combined(parts)


def _parsed(cells: pd.Series, column: Candidate, decimal: str | None) -> Column:
    """Read cells as numbers, bearings included. One such as 1.250 may be left in doubt."""
    numbers = read_numbers(
        as_azimuths(cells) if column.meaning.name in AZIMUTHS else cells, decimal
    )
    if not decimal and _runs_to_thousands(column):
        doubtful = np.flatnonzero(cells.str.fullmatch(EITHER)).tolist()
        numbers = numbers.refusing({row: two_readings(cells.iloc[row]) for row in doubtful})
    return numbers


def _with_percentages(cells: pd.Series, quantity: Quantity, decimal: str | None) -> Column | None:
    """Read a column whose header or cells have a percent sign. Give None for any other.

    A ratio that the task knows becomes a fraction. A user's own input stays as its header has it.
    """
    marked = (cells.str.endswith(("%", "％")) & ~cells.str.contains("[±/]")).to_numpy(bool)
    in_header = "%" in str(cells.name) or "％" in str(cells.name)
    if not (in_header or marked.any()) or not (
        is_literal(quantity) or isinstance(quantity, Derived)
    ):
        return None
    column = read_numbers(cells.mask(marked, cells.str.replace("[%％]", "", regex=True)), decimal)
    shares = np.where(marked | in_header, 0.01, 1)
    if is_literal(quantity):
        return column if in_header or "%" in quantity.name else column.scaled(shares)
    small = column.values < SMALLEST_PERCENTAGE
    doubtful = ~marked & (small if in_header else column.values >= SMALLEST_PERCENTAGE)
    reason = _("{value:g} could be a fraction or a percentage")
    faults = {
        row: reason.format(value=column.values[row]) for row in np.flatnonzero(doubtful).tolist()
    }
    return column.scaled(shares).refusing(faults)


def _runs_to_thousands(column: Candidate) -> bool:
    """Tell whether a column's values may be in the thousands, so that 1.250 may mean 1250."""
    return column.meaning.name == "depth" or units.STRESS.get(column.meaning.unit or "", 1) < 0.01


def _combined(parts: dict[str | None, Column]) -> Column:
    """One column from those of a value, its deviation and the ends of its range."""
    if len(parts) == 1:
        return parts[None]
    column = parts.get(None) or Column.blank(len(parts["min"].values))
    faults = {row: why for part in parts.values() for row, why in part.faults.items()}
    if "sd" in parts:
        given = np.nan_to_num(parts["sd"].values)
        checks = {_("its deviation is below zero"): given < 0}
        column = replace(column, deviations=np.where(given > 0, given, column.deviations))
    else:
        low, high = parts["min"].values, parts["max"].values
        checks = {
            _("has only one end of its range"): np.isnan(low) != np.isnan(high),
            _("its minimum is above its maximum"): low > high,
            _("lies outside its own range"): (column.values < low) | (column.values > high),
        }
        ranges = Column((low + high) / 2, (high - low) / 2, np.zeros(len(low)), {})
        column = column.updated(low <= high, ranges)
    for reason, wrong in checks.items():
        faults = dict.fromkeys(np.flatnonzero(wrong).tolist(), reason) | faults
    return column.refusing(faults)


def _within_limits(quantity: Quantity, read: Quantities) -> Column:
    """A column that inputs are derived from, with a fault in place of each impossible value."""
    column = read.columns[quantity.name]
    reasons = impossible(quantity, column)
    above = getattr(quantity, "below", None)
    if above in read.columns:
        wrong = np.flatnonzero(column.values > read.columns[above].values).tolist()
        reasons |= dict.fromkeys(wrong, _("exceeds {name}").format(name=above))
    if quantity.name == "sigma_3" and not read.induced:
        tensile = np.flatnonzero(column.values < 0).tolist()
        reasons |= dict.fromkeys(tensile, _("is tensile, which an in-situ stress cannot be"))
    return column.refusing(reasons)
