"""Where a table may state units outside a column's own header."""

from collections.abc import Collection, Iterator

import numpy as np
import pandas as pd

from rockburst.tables.columns.candidates import Candidate
from rockburst.tables.columns.headers import unit_in
from rockburst.tables.columns.heading import UNIT_HEADERS, Heading, line_of
from rockburst.tables.columns.stated_units import Statement, statements
from rockburst.tables.formats.cells import HEAD
from rockburst.task.cells.columns import read_numbers
from rockburst.task.spelling import key
from rockburst.task.units import STRESS


def unit_columns(cells: pd.DataFrame) -> list[str]:
    """Those that hold units of stress, and not units of rock."""
    named = [header for header in cells if key(header) in (*UNIT_HEADERS, "stressunit")]
    given = {header: list(filter(None, cells[header].unique()[:HEAD])) for header in named}
    return [h for h, texts in given.items() if texts and all(unit_in(t, "MPa") for t in texts)]


def units_around(
    heading: Heading, cells: pd.DataFrame, measured: Collection[Candidate]
) -> Iterator[Statement]:
    """In the title, the footnotes, a column of units and the headers of other columns."""
    headers = list({each.header for each in measured})
    yield from statements([*heading.lines, *_footnotes(cells, headers)])
    for header in unit_columns(cells):
        yield from statements(f"unit: {unit}" for unit in cells[header].unique()[:HEAD])
    groups = [text for column, text in heading.groups.items() if heading.names[column] in headers]
    yield from statements(dict.fromkeys(groups), plain=False)
    for each in measured:
        # In a unit so close to the MPa, a neighbour's numbers would pass for megapascals.
        size = STRESS.get(unit := each.meaning.unit or "", 1)
        if size != 1 and 0.02 < size < 50 and unit_in(each.header, "MPa"):
            yield Statement(unit, "", each.header, plain=False)
        yield from _earlier_unit(cells.head(HEAD), each)


def _earlier_unit(head: pd.DataFrame, column: Candidate) -> Iterator[Statement]:
    """An earlier answer has lost its file's title, but shows what each value was converted to."""
    if (used := f"used_{column.meaning.name}") in head:
        with np.errstate(all="ignore"):
            sizes = read_numbers(head[used]).values / read_numbers(head[column.header]).values
        for unit, size in STRESS.items():
            if np.isclose(sizes, size, rtol=1e-4, atol=0).sum() > np.isfinite(sizes).sum() / 2:
                yield Statement(unit, column.header, used, plain=True)


def _footnotes(cells: pd.DataFrame, measured: list[str]) -> list[str]:
    """The rows below the last measurement."""
    last = cells.tail(HEAD)
    prose = ~last[measured].apply(lambda texts: texts.str.match(r"[-.]?[0-9]")).any(axis=1)
    return [line_of(row) for row in last[prose[::-1].cummin()[::-1]].to_numpy().tolist()]
