"""Where in a sheet the table is, which column holds which quantity, and in what unit."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from rockburst.errors import UserError
from rockburst.tables import rows
from rockburst.tables.columns.candidates import Candidate, HeaderRules, candidates_in
from rockburst.tables.columns.cell_units import unit_of_cells, without_unit
from rockburst.tables.columns.choices import chosen_columns
from rockburst.tables.columns.header_rows import find_header_rows
from rockburst.tables.columns.labels import place_labels
from rockburst.tables.columns.placing import ColumnsByPart, place_measurements
from rockburst.tables.columns.stated_units import stated_unit
from rockburst.tables.columns.unit_sources import unit_columns, units_around
from rockburst.tables.columns.vocabulary import DESCRIBING, LABELS, LOCATING, is_literal
from rockburst.tables.formats.cells import HEAD_ROWS, Sheet
from rockburst.tables.names import its_headers
from rockburst.task import units
from rockburst.task.definition import Quantity
from rockburst.task.language import _


@dataclass(frozen=True, eq=False)
class Layout:
    """A sheet's table, and what its columns hold.

    Attributes:
        sheet: Where the table was found.
        title: The first line above the header, or "".
        cells: The rows that are not blank, by row number, under distinct headers.
        quantities: All that a column may hold, by name.
        measurements: The columns of each measured quantity that the table has.
        labels: The column of each label that it has, such as the grade or the chainage.
        unit_columns: The headers of the columns that only state a unit.
        ragged: For each row, why its cells cannot be matched to the headers, or "".
    """

    sheet: Sheet
    title: str
    cells: pd.DataFrame
    quantities: dict[str, Quantity]
    measurements: dict[str, ColumnsByPart]
    labels: dict[str, Candidate]
    unit_columns: list[str]
    ragged: np.ndarray

    def headers_of(self, names: Collection[str]) -> list[str]:
        """List the headers of the columns that hold these measured quantities."""
        groups = [group for name, group in self.measurements.items() if name in names]
        return [column.header for group in groups for column in group.values()]

    def without(self, dropped: np.ndarray) -> Self:
        """Leave out the rows where the mask `dropped` is true."""
        return replace(self, cells=self.cells[~dropped], ragged=self.ragged[~dropped])


def read_layout(sheet: Sheet, rules: HeaderRules, labels: Collection[str]) -> Layout:
    """Find the header of a sheet, and what each column holds. `labels` are those to look for."""
    path, task, known = sheet.path, rules.task, rules.lexicon.quantities
    header_rows = find_header_rows(sheet.cells, rules.lexicon, rules.score)
    body = rows.below_header(path, sheet.cells, header_rows, rules.score)
    if body.empty:
        problem = _("{file} has no rows below its header.").format(file=path)
        raise UserError(f"{problem} {its_headers(header_rows.names.values())}")
    titles = list(header_rows.parts.values())
    kept = [
        column
        for at, (column, parts) in enumerate(header_rows.parts.items())
        if (parts and parts not in titles[:at]) or body[column].fillna("").ne("").any()
    ]
    cells = body[kept].fillna("").rename(columns=header_rows.names)

    named = chosen_columns(path, rules.chosen, header_rows, rules.lexicon, rules.options.shared)
    found = candidates_in(task, header_rows, rules.lexicon, named)
    candidates = [each for each in found if each.header in cells]
    label_names = {*LABELS, *(each.name for each in (*LOCATING, *DESCRIBING))}
    label_names -= task.quantities.keys()
    measurements = place_measurements(
        path, task, known, candidates, label_names, cells.head(HEAD_ROWS)
    )
    columns = [each for group in measurements.values() for each in group.values()]
    taken = {each.header for each in columns}
    placed = place_labels(path, task, candidates, cells, labels, taken)

    statements = list(units_around(header_rows, cells, columns))

    def with_unit(column: Candidate) -> Candidate:
        """Settle a column's unit, and take it out of the cells that repeat it."""
        quantity, own = known[column.meaning.name], cells[column.header]
        takes_any = is_literal(quantity) and not quantity.unit and quantity.name in task.quantities
        if not (quantity.unit or takes_any) or getattr(quantity, "kind", None) == "category":
            return column
        in_cells = unit_of_cells(own)
        if not (takes_any or in_cells in units.alike(quantity.unit)):
            in_cells = None
        unit = column.meaning.unit or in_cells
        unit = unit or stated_unit(path, own, quantity, statements, known)
        if unit or quantity.unit:
            cells[column.header] = without_unit(own, unit or quantity.unit)
        return replace(column, meaning=replace(column.meaning, unit=unit))

    return Layout(
        sheet=sheet,
        title=header_rows.lines[0] if header_rows.lines else "",
        cells=cells,
        quantities=dict(known),
        measurements={
            name: {part: with_unit(each) for part, each in group.items()}
            for name, group in measurements.items()
        },
        labels={name: with_unit(group[None]) for name, group in placed.items()},
        unit_columns=unit_columns(cells),
        ragged=rows.ragged(body, header_rows, taken),
    )
