"""From a file to a task's inputs, with what was assumed and what is wrong in each row."""

from collections.abc import Collection, Mapping
from pathlib import Path

import numpy as np

from rockburst.mechanics.derivation import Derivation, derive
from rockburst.mechanics.ground import squeezing, surveyed
from rockburst.tables import notes
from rockburst.tables.columns.candidates import HeaderRules
from rockburst.tables.columns.labels import read_sites
from rockburst.tables.columns.layout import read_layout
from rockburst.tables.columns.vocabulary import LABELS
from rockburst.tables.formats.files import only_table, read_sheets
from rockburst.tables.options import ReadOptions
from rockburst.tables.quantities import Quantities, read_quantities
from rockburst.tables.rows import written_out
from rockburst.tables.stretches import Locations, locate
from rockburst.tables.table import Table
from rockburst.task.cells.grades import read_grades
from rockburst.task.definition import Task
from rockburst.task.language import _
from rockburst.task.remarks import joined, remark
from rockburst.task.validation import find_problems, stacked

DEFAULTS = ReadOptions()


def read_table(
    path: Path, task: Task, options: ReadOptions = DEFAULTS, labels: Collection[str] = LABELS
) -> Table:
    """Read a text file or a workbook. Every row is kept, with its inputs or its problem.

    Args:
        path: The file.
        task: What its columns mean.
        options: The answers to earlier questions.
        labels: Which of `grade`, `site` and `chainage` to look for.

    Raises:
        Question: The file could mean several things, and an option would settle which.
        UserError: It cannot be read.
    """
    rules = HeaderRules(task, options)
    sheet = only_table(read_sheets(path, rules.score, options), rules.score)
    return table_of(read_quantities(task, read_layout(sheet, rules, labels), options), options)


def table_of(read: Quantities, options: ReadOptions) -> Table:
    """Derive the inputs from a table's quantities, check each row, and read its labels."""
    task, layout, cells = read.task, read.layout, read.layout.cells
    derivation = derive(task, read.columns, len(cells), read.induced)
    inputs = {name: derivation.known[name] for name in task.input_names}
    measured = stacked(task, {name: each.column for name, each in inputs.items()})
    headers = {name: layout.headers_of([name])[0] for name in layout.measurements}
    derived = joined(*(each.assumptions for each in inputs.values()))
    problems = _problems(read, derivation, headers, derived)
    judged, judgements = _judged(read, derivation, options, problems)
    good = (problems == "") & np.isnan(judged)

    ground = surveyed(task, derivation)
    used = frozenset[str]().union(*(derivation.known[n].origins for n in (*inputs, *ground)))
    used |= layout.labels.keys() - {"rock_unit"}
    unused = notes.unused_headers(layout, used)
    locations, location_notes = locate(cells, layout.labels, read.decimal, problems == "")
    texts = {
        name: written_out(cells[layout.labels[name].header])
        for name in layout.labels.keys() & {"grade", "site", "rock_unit"}
    }
    grades = read_grades(task, texts["grade"], options.grades, good) if "grade" in texts else None
    warnings, formatting = notes.about_formatting(layout)
    flags = notes.wrong_ratios(task, derivation, headers), squeezing(task, measured.values)
    changed = {*read.converted, *notes.in_several_columns(layout)}
    if read.negated:
        changed.add("sigma_theta")
    return Table(
        path=layout.sheet.path,
        sheet=layout.sheet.name,
        task=task,
        title=layout.title,
        cells=cells,
        headers=headers | {n: each.header for n, each in layout.labels.items() if n in used},
        unused=unused,
        numbers=read.as_written,
        measured=measured,
        converted=tuple(n for n, each in inputs.items() if n in changed or each.origins - {n}),
        ground=ground,
        assumptions=joined(np.where(good, joined(derived, *flags), ""), judgements, formatting),
        problems=problems,
        locations=locations,
        grades=grades,
        sites=read_sites(texts["site"]) if "site" in texts else None,
        judged=judged,
        cover=cover_along(read, locations),
        rock_units=read_sites(texts["rock_unit"]) if "rock_unit" in texts else None,
        warnings=warnings,
        remarks=[
            *location_notes,
            *notes.about_cells(read, used, options),
            *notes.about_derivation(read, derivation, bool(unused)),
            *(grades.notes if grades else []),
        ],
        advice=notes.unreadable_advice(read, options),
    )


def cover_along(read: Quantities, locations: Locations) -> np.ndarray | None:
    """Give each row's cover at its lower and its higher chainage, as (rows, 2), or None.

    A range with no direction counts at its greater end.
    """
    if "depth" not in read.columns or not read.task.stresses:
        return None
    depth = read.columns["depth"]
    greatest = np.column_stack([depth.values + depth.half_ranges] * 2)
    if read.cover_ends is None:
        return greatest
    ends = np.where(locations.backwards[:, None], read.cover_ends[:, ::-1], read.cover_ends)
    return np.where(np.isnan(ends + greatest), greatest, ends)


def _problems(
    read: Quantities, derivation: Derivation, headers: Mapping[str, str], derived: np.ndarray
) -> np.ndarray:
    """Why each row cannot be graded, or "". `derived` says how each row's inputs were derived."""
    task, layout = read.task, read.layout
    columns = {name: derivation.known[name].column for name in task.input_names}
    labels = {
        name: f"{name} ({header!r})"
        for name, header in headers.items()
        if header.casefold() != name.lower()
    }
    problems = find_problems(task, columns, labels)
    notes.refuse_conflicts(layout, task.input_names, derivation, problems)
    explained = np.flatnonzero((problems != "") & (derived != ""))
    problems[explained] += [f" ({how})" for how in derived[explained]]
    return np.where(layout.ragged != "", layout.ragged, problems)


def _judged(
    read: Quantities, derivation: Derivation, options: ReadOptions, problems: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's grade by judgement or NaN, and a remark on it. Its problem is then cleared.

    Judgement stands in only for rock that was not tested, and never overrules a measurement.
    """
    task, layout = read.task, read.layout
    if "judged_grade" not in layout.labels:
        return np.full(len(problems), np.nan), remark(np.zeros(len(problems)), "")
    cells = written_out(layout.cells[layout.labels["judged_grade"].header])
    grades = read_grades(task, cells, options.grades)
    tested = [derivation.known[name].column.filled for name in task.rock or task.input_names]
    untested = ~np.logical_or.reduce(tested) & (layout.ragged == "")
    given = ~np.isnan(grades.values)
    stated = untested & (given | (grades.problems != ""))
    problems[stated] = grades.problems[stated]
    remarks = joined(
        remark(given & untested, _("graded by judgement, and not by the model")),
        remark(given & ~untested, _("its grade by judgement was not used, as it has test results")),
    )
    return np.where(untested, grades.values, np.nan), remarks
