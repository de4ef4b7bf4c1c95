"""A user's own graded cases."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from rockburst.cases.giveaways import refuse_giveaways
from rockburst.cases.order import Order, find_order
from rockburst.errors import UserError
from rockburst.tables.options import ReadOptions
from rockburst.tables.reader import read_table
from rockburst.tables.table import Table, graded
from rockburst.task.definition import UNKNOWN_CATEGORY, Task
from rockburst.task.questions import Question
from rockburst.task.remarks import joined, listing, remark, row_list


@dataclass(frozen=True, eq=False)
class CaseFile:
    """The cases that were read from one of the user's files."""

    task: Task
    """With the kinds and the categories that the file has shown."""
    rows: pd.DataFrame
    """The inputs, `grade`, `site` and `source` of each graded row."""
    notes: list[str]
    """What the user should know about how it was read."""
    order: Order | None
    """The order of the rows, if a column gives one."""


def read_case_file(
    path: Path,
    task: Task,
    options: ReadOptions,
    order: str | None = None,
    allow: Collection[str] = (),
) -> CaseFile:
    """Read cases to learn from.

    A graded row with a wrong value stops the reading. A row with no grade teaches nothing, and is
    left out. A row that lacks an optional input is kept. An input of which the task gives only the
    header must have a column, and is optional if some case lacks it.

    Args:
        path: The file.
        task: What its columns mean.
        options: How to read it.
        order: The header of the column that orders the rows. By default one is looked for.
        allow: Inputs to accept although they look like an id or a copy of the target.
    """
    table = read_cases_table(path, task, options)
    table.require("grade")
    rows, problems = case_rows(table)
    ungraded = ~graded_rows(table)
    if options.unreadable == "missing":  # A row may then have no input left to learn from.
        ungraded |= np.isnan(table.measured.values).all(axis=1) & table.good
    problems = np.where(ungraded, "", problems)
    if problems.any():
        raise UserError(
            f"{path} has rows that cannot be learned from. Correct or remove them:\n"
            + f"{listing(table.rows, problems)}\n{table.advice}".rstrip()
        )
    if ungraded.all():
        raise UserError(f"{path} has no case: its column {table.headers['grade']!r} is blank.")
    rows = rows[~ungraded].astype({"grade": int}).assign(source=path.name)
    fault = site_fault(rows["site"])
    if fault:
        raise UserError(f"The column {table.headers['site']!r} of {path} {fault}")
    refuse_giveaways(table.task, rows, allow)
    inputs = tuple(
        replace(found, optional=given.optional or bool(rows[given.name].isna().any()))
        for given, found in zip(task.inputs, table.task.inputs, strict=True)
    )
    found = find_order(table, ~ungraded, order)
    notes = about(path, [*reading_notes(table, found), *_notes(table, ~ungraded)])
    return CaseFile(replace(table.task, inputs=inputs), rows.reset_index(drop=True), notes, found)


def read_cases_table(path: Path, task: Task, options: ReadOptions) -> Table:
    """Read the table that `read_case_file` starts from, with its wrong rows still in it."""
    described = [each.name for each in task.inputs if each.kind]
    table = read_graded_table(path, task.requiring(described), options)
    for name in task.input_names:
        if name not in described:
            table.require(name)
    return table


def read_graded_table(path: Path, task: Task, options: ReadOptions) -> Table:
    """Read a table with its grades, its sites and, unless they are in doubt, its chainages.

    Cases need no chainage, so two columns that could each be it are no reason to stop.
    """
    try:
        return read_table(path, task, options)
    except Question:
        return read_table(path, task, options, labels=("grade", "site"))


def case_rows(table: Table) -> tuple[pd.DataFrame, np.ndarray]:
    """Give each row's inputs, `grade` and `site` by row number, and why it is no case, or ""."""
    task, values = table.task, table.measured.values
    labels, problems = graded(table)
    unknown = [
        remark(column == UNKNOWN_CATEGORY, f"{each.name}: none of {', '.join(each.categories)}")
        for each, column in zip(task.inputs, values.T, strict=True)
        if each.kind == "category"
    ]
    empty = remark(np.isnan(values).all(axis=1) & (problems == ""), "every input is blank")
    rows = task.decode(values).set_axis(labels.index).join(labels.astype({"site": object}))
    return rows, joined(problems, empty, *unknown)


def graded_rows(table: Table) -> np.ndarray:
    """Mark the rows that have something in the column of grades, even if it cannot be read."""
    assert table.grades
    return ~np.isnan(table.grades.values) | (table.grades.problems != "")


def site_fault(sites: pd.Series) -> str:
    """Say why these sites cannot be trusted to keep neighbours together, or "" if they can."""
    blank, named = int(sites.isna().sum()), sites.dropna()
    if not blank or named.empty or (blank < len(named) and not named.is_unique):
        return ""
    cause = (
        "It looks as if each site is written only on the first of its rows. "
        if named.is_unique
        else ""
    )
    return (
        f"is blank in {blank:,} of {len(sites):,} rows. {cause}Those cases would be tested beside "
        "their neighbours as if at a new site. Fill in every row's site, or remove the column."
    )


def reading_notes(table: Table, order: Order | None) -> list[str]:
    """Give the table's notes, in which the column that orders its rows does not count as unused."""
    unused = [header for header in table.unused if not order or header != order.header]
    return replace(table, unused=unused).notes()


def about(path: Path, notes: list[str]) -> list[str]:
    """Begin each note with the name of the file that it is about, unless it names it already."""
    return [note if path.name in note else f"{path.name}: {note}" for note in notes]


def _notes(table: Table, kept: np.ndarray) -> Iterator[str]:
    """Say which rows of a file were left out, and which have gaps, ranges or assumptions."""
    rows, measured = table.rows[kept], table.measured[kept]
    header = table.headers["grade"]
    if header.casefold() != "grade" and not table.task.target:
        yield f"Grades were read from the column {header!r}."
    has_grade = graded_rows(table)
    if not has_grade.all():
        yield f"No grade, so left out: {row_list(table.rows[~has_grade])}."
    if (has_grade & ~kept).any():
        yield f"No input, so left out: {row_list(table.rows[has_grade & ~kept])}."
    for name, gaps in zip(table.task.input_names, np.isnan(measured.values).T, strict=True):
        if gaps.any() and not gaps.all():
            yield f"No {name}, so it is filled in from the training cases: {row_list(rows[gaps])}."
    uncertain = measured.uncertain.any(axis=1)
    if uncertain.any():
        yield f"A range is taken at its middle, and a mean as it is: {row_list(rows[uncertain])}."
    assumed = table.assumptions[kept] != ""
    if assumed.any():
        yield f"rockburst audit shows what was derived or assumed in {row_list(rows[assumed])}."
