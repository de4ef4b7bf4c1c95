"""Where a table may state units outside a column's own header."""

from collections.abc import Collection, Iterator

import numpy as np
import pandas as pd

from rockburst.tables.columns.candidates import Candidate
from rockburst.tables.columns.cell_units import suffixes_of
from rockburst.tables.columns.header_rows import UNIT_HEADERS, HeaderRows, line_of
from rockburst.tables.columns.headers import unit_in
from rockburst.tables.columns.stated_units import Statement, statements
from rockburst.tables.formats.cells import HEAD_ROWS
from rockburst.task.cells.columns import read_numbers
from rockburst.task.spelling import key
from rockburst.task.units import STRESS


def unit_columns(cells: pd.DataFrame) -> list[str]:
    """List the columns headed "Unit" that hold units of stress, and not units of rock."""
    named = [header for header in cells if key(header) in (*UNIT_HEADERS, "stressunit")]
    given = {header: list(filter(None, cells[header].unique()[:HEAD_ROWS])) for header in named}
    return [h for h, texts in given.items() if texts and all(unit_in(t, "MPa") for t in texts)]


def units_around(
    header_rows: HeaderRows, cells: pd.DataFrame, measured: Collection[Candidate]
) -> Iterator[Statement]:
    """Find the units in the title, the footnotes, a column of units, and other columns."""
    headers = list({each.header for each in measured})
    yield from statements([*header_rows.lines, *_footnotes(cells, headers)])
    for header in unit_columns(cells):
        yield from statements(f"unit: {unit}" for unit in cells[header].unique()[:HEAD_ROWS])
    groups = [
        text for column, text in header_rows.groups.items() if header_rows.names[column] in headers
    ]
    yield from statements(dict.fromkeys(groups), binding=False)
    for each in measured:
        # In a unit so close to the MPa, a neighbour's numbers would pass for megapascals.
        in_cells = suffixes_of(cells[each.header])
        for unit in {unit_in(each.header, "MPa"), *in_cells.values()}:
            if unit in STRESS and STRESS[unit] != 1 and 0.02 < STRESS[unit] < 50:
                yield Statement(unit, "", each.header if not in_cells else unit, binding=False)
        for text, unit in in_cells.items():  # It may hold for the bare numbers beside it too.
            yield Statement(unit, each.header, text, binding=False)
        yield from _earlier_unit(cells.head(HEAD_ROWS), each)


def _earlier_unit(head: pd.DataFrame, column: Candidate) -> Iterator[Statement]:
    """Infer a column's unit, in a file of model answers, from its converted `used_` column."""
    used = f"used_{column.meaning.name}"
    if used in head:
        with np.errstate(all="ignore"):
            sizes = read_numbers(head[used]).values / read_numbers(head[column.header]).values
        for unit, size in STRESS.items():
            if np.isclose(sizes, size, rtol=1e-4, atol=0).sum() > np.isfinite(sizes).sum() / 2:
                yield Statement(unit, column.header, used, binding=True)


def _footnotes(cells: pd.DataFrame, measured: list[str]) -> list[str]:
    """Give each row below the table's last measurement as a line of text."""
    last = cells.tail(HEAD_ROWS)
    prose = ~last[measured].apply(lambda texts: texts.str.match(r"[-.]?[0-9]")).any(axis=1)
    return [line_of(row) for row in last[prose[::-1].cummin()[::-1]].to_numpy().tolist()]
