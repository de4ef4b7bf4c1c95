"""Where in a file the table is, which column holds which quantity, and in what unit."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from rockburst.errors import UserError
from rockburst.tables import rows
from rockburst.tables.columns.candidates import Candidate, candidates_in, header_score
from rockburst.tables.columns.choices import chosen_columns, parse_choices
from rockburst.tables.columns.headers import Glossary
from rockburst.tables.columns.heading import find_heading
from rockburst.tables.columns.labels import place_labels
from rockburst.tables.columns.margins import unit_columns, units_around
from rockburst.tables.columns.placing import Place, place_measurements
from rockburst.tables.columns.stated_units import stated_unit
from rockburst.tables.columns.vocabulary import LABELS, LOCATING, quantities_of
from rockburst.tables.formats.cells import HEAD
from rockburst.tables.formats.files import read_grid
from rockburst.tables.names import seen
from rockburst.tables.options import ReadOptions
from rockburst.task.definition import Quantity, Task
from rockburst.task.spelling import key


@dataclass(frozen=True, eq=False)
class Layout:
    title: str
    cells: pd.DataFrame
    """The rows that are not blank, by row number, under distinct headers."""
    quantities: dict[str, Quantity]
    measurements: dict[str, Place]
    labels: dict[str, Candidate]
    unit_columns: list[str]
    ragged: np.ndarray
    """For each row, why its cells cannot be matched to the headers, or ""."""


def read_layout(path: Path, task: Task, options: ReadOptions, labels: Collection[str]) -> Layout:
    known = quantities_of(task)
    glossary = Glossary(known, {*task.quantities, "grade"})
    chosen = parse_choices(options.columns, known)
    score = partial(
        header_score, task, glossary, {key(header): each for header, each in chosen.items()}
    )
    grid = read_grid(path, score, options)
    heading = find_heading(grid, glossary, score)
    body = rows.below_heading(path, grid, heading, score)
    if body.empty:
        raise UserError(f"{path} has no rows below its header. {seen(heading.names.values())}")
    titles = list(heading.parts.values())
    kept = [
        column
        for at, (column, parts) in enumerate(heading.parts.items())
        if (parts and parts not in titles[:at]) or body[column].fillna("").ne("").any()
    ]
    cells = body[kept].fillna("").rename(columns=heading.names)

    named = chosen_columns(path, chosen, heading, glossary, options.shared)
    candidates = [
        each for each in candidates_in(task, heading, glossary, named) if each.header in cells
    ]
    label_names = {*LABELS, *(each.name for each in LOCATING)} - task.quantities.keys()
    measured = [each for each in candidates if each.meaning.name not in label_names]
    measurements = place_measurements(path, task, known, measured, cells.head(HEAD))
    columns = [each for place in measurements.values() for each in place.values()]
    taken = {each.header for each in columns}
    free = [each for each in candidates if each.header not in taken]
    placed = place_labels(path, task, free, cells, labels)

    said = list(units_around(heading, cells, columns))

    def with_unit(each: Candidate) -> Candidate:
        quantity = known[each.meaning.name]
        unit = each.meaning.unit or stated_unit(path, each.header, quantity, said, known)
        return replace(each, meaning=replace(each.meaning, unit=unit))

    return Layout(
        heading.lines[0] if heading.lines else "",
        cells,
        known,
        {n: {part: with_unit(each) for part, each in p.items()} for n, p in measurements.items()},
        {name: with_unit(place[None]) for name, place in placed.items()},
        unit_columns(cells),
        rows.ragged(body, heading, taken),
    )
