"""Where in a file the table is, which column holds which quantity, and in what unit."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from rockburst.errors import UserError
from rockburst.tables import rows
from rockburst.tables.cells import HEAD
from rockburst.tables.choices import chosen_columns, parse_choices
from rockburst.tables.files import read_grid
from rockburst.tables.headers import Glossary, Meaning, unit_in
from rockburst.tables.heading import UNIT_HEADERS, Heading, find_heading, line_of
from rockburst.tables.labels import place_labels
from rockburst.tables.names import seen
from rockburst.tables.options import UNUSED, ReadOptions
from rockburst.tables.placing import Candidate, Place, place_measurements
from rockburst.tables.stated_units import stated_unit, statements
from rockburst.tables.vocabulary import BARE_GRADES, LABELS, is_literal, quantities_of
from rockburst.task.definition import Quantity, Task
from rockburst.task.ground import CRITERIA_TITLES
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
    score = partial(_score, task, glossary, {key(header): each for header, each in chosen.items()})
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
        Candidate(heading.names[column], meaning)
        for column in kept
        for meaning in (
            [named[column]] if column in named else _meanings(task, column, heading, glossary)
        )
        if meaning.name != UNUSED
    ]
    candidates = _without_answers(task, candidates, cells.columns)
    label_names = {*LABELS, "length"} - task.quantities.keys()
    measured = [each for each in candidates if each.meaning.name not in label_names]
    measurements = place_measurements(path, task, known, measured, cells.head(HEAD))
    taken = {each.header for place in measurements.values() for each in place.values()}
    free = [each for each in candidates if each.header not in taken]
    placed = place_labels(path, task, free, cells, labels)

    unit_columns = _unit_columns(cells)
    remarks = [*heading.lines, *_footnotes(cells, taken)]
    remarks += [f"unit: {unit}" for name in unit_columns for unit in cells[name].unique()[:HEAD]]
    said = [*statements(remarks), *statements(_groups(heading, taken), plain=False)]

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
        unit_columns,
        rows.ragged(grid, body, heading, taken),
    )


def _score(task: Task, glossary: Glossary, chosen: Mapping[str, Meaning], row: list[str]) -> int:
    """Two for each quantity that a row names, and one for each cell that may name one."""
    found = [[chosen[key(c)]] if chosen and key(c) in chosen else glossary.meanings(c) for c in row]
    sure = {meanings[0].name for meanings in found if meanings and meanings[0].sure}
    doubtful = {meanings[0].name for meanings in found if meanings} - sure
    score = 2 * len(sure) + len(doubtful)
    return score if (sure | doubtful) & task.quantities.keys() else min(score, 2)


def _meanings(task: Task, column: int, heading: Heading, glossary: Glossary) -> list[Meaning]:
    """Those of a column's whole header, or else of its lower rows with the unit of the upper."""
    parts = heading.parts[column]
    whole = glossary.meanings(" ".join(parts))
    if any(each.sure for each in whole):
        return whole
    for start in range(1, len(parts)):
        above = " ".join(parts[:start])
        if any(each.name in task.quantities for each in glossary.sure(above)):
            break
        # Below an unknown group, such as "Rock mass", a bare "Grade" may be anything.
        if key(below := " ".join(parts[start:])) not in BARE_GRADES and glossary.sure(below):
            return [
                replace(each, unit=each.unit or unit_in(above, glossary.quantities[each.name].unit))
                for each in glossary.sure(below)
            ]
    # Nothing is known of the unit of an input that is given by its header, so any will do.
    own = glossary.sure(heading.names[column])
    return [each for each in own if is_literal(glossary.quantities[each.name])] or whole


def _without_answers(task: Task, candidates: list[Candidate], headers: pd.Index) -> list[Candidate]:
    """An earlier answer that is fed back has columns with the names of quantities."""
    if "plan_for" not in headers:
        return candidates
    answers = {*(each.name for each in task.criteria), *CRITERIA_TITLES, "length"}
    answers |= {"grade_low", "grade_high", *(f"used_{name}" for name in task.input_names)}
    return [each for each in candidates if each.meaning.chosen or each.header not in answers]


def _unit_columns(cells: pd.DataFrame) -> list[str]:
    """Those that hold units of stress, and not units of rock."""
    named = [header for header in cells if key(header) in (*UNIT_HEADERS, "stressunit")]
    given = {header: list(filter(None, cells[header].unique()[:HEAD])) for header in named}
    return [h for h, texts in given.items() if texts and all(unit_in(t, "MPa") for t in texts)]


def _footnotes(cells: pd.DataFrame, measured: Collection[str]) -> list[str]:
    """The rows below the last measurement."""
    last = cells.tail(HEAD)
    prose = ~last[list(measured)].apply(lambda texts: texts.str.match(r"[-.]?[0-9]")).any(axis=1)
    return [line_of(row) for row in last[prose[::-1].cummin()[::-1]].to_numpy().tolist()]


def _groups(heading: Heading, measured: Collection[str]) -> Iterable[str]:
    """Texts above measured columns, which may be meant for their neighbours too."""
    return dict.fromkeys(t for c, t in heading.groups.items() if heading.names[c] in measured)
