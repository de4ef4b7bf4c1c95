"""`rockburst audit`: what is in a table of cases, and what would mislead a model trained on it."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from rockburst.cases.downloads import Unavailable
from rockburst.cases.files import case_rows, read_cases_table, reading_notes, site_fault
from rockburst.cases.giveaways import giveaways
from rockburst.cases.groups import equal_rows
from rockburst.cases.order import Order, find_order
from rockburst.cases.overlap import overlap
from rockburst.cases.published import fits, published_kind, published_rows
from rockburst.cases.summary import remarks
from rockburst.cases.table import MAX_CASES, assemble, conflicts
from rockburst.errors import UserError
from rockburst.evaluation.protocols import MIN_CASES, doubt, protocol_name
from rockburst.learning.recipe import Protocol
from rockburst.tables.options import ReadOptions
from rockburst.tables.table import Table
from rockburst.task.definition import Task
from rockburst.task.loading import shipped_task
from rockburst.task.remarks import listing, row_list
from rockburst.task.text import first, printable

RATIO_TOLERANCE = 0.05
UNGRADED = -1


def audit(path: Path, task: Task, options: ReadOptions) -> bool:
    """Print what is wrong or odd in a table of cases. Return False if it is unfit to train on."""
    table = read_cases_table(path, task, options)
    if len(table.cells) > MAX_CASES:
        raise UserError(f"An audit takes up to {MAX_CASES:,} rows, not {len(table.cells):,}.")
    task = table.task
    rows, problems = case_rows(table)
    rows = rows[problems == ""].fillna({"grade": UNGRADED}).astype({"grade": int})
    kinds = pd.Series(equal_rows(np.column_stack([task.encode(rows), rows["grade"]])), rows.index)
    graded = rows[rows["grade"] != UNGRADED]
    cases = rows[(rows["grade"] != UNGRADED) & ~kinds.duplicated()]
    fault, fooling = site_fault(graded["site"]), giveaways(task, graded)
    order = find_order(table, np.isin(table.rows, graded.index)) if len(graded) else None
    sections = {
        "Wrong rows": [line.strip() for line in listing(table.rows, problems).splitlines()],
        "Incomplete rows": _incomplete(table, rows),
        "Repeats": _repeats(kinds),
        "Conflicting grades": _conflicts(task, cases),
        "Grade balance": _balance(task, cases),
        "Sites and order": [f"The column of sites {fault}"]
        if fault
        else _sites(task, graded, order),
        "Inputs that would fool a model": [f"{name} {why}" for name, why in fooling.items()],
        "Suspicious values": _suspicious(table, rows, problems == ""),
        "Overlap with the published cases": _published(task, rows),
    }
    read = ", ".join(f"{header!r} as {name}" for name, header in table.headers.items())
    lines = [f"{path.name}: {len(table.cells):,} rows, {len(cases):,} distinct graded cases."]
    lines += [f"Read {read}.", *reading_notes(table, order)]
    if len(cases) < MIN_CASES:
        lines.append(f"A sweep needs {MIN_CASES} cases. data.extra adds fewer to published ones.")
    for title, findings in sections.items():
        lines += ["", title, *(f"  {finding}" for finding in list(findings) or ["none"])]
    print(*map(printable, lines), sep="\n")
    return not (problems.any() or fault or fooling)


def _incomplete(table: Table, rows: pd.DataFrame) -> Iterator[str]:
    """List the rows that lack a grade or an input, or whose inputs were derived."""
    yield from _finding("no grade, so left out of training", rows.index[rows["grade"] == UNGRADED])
    for name in table.task.input_names:
        yield from _finding(f"no {name}", rows.index[rows[name].isna()])
    assumed = pd.Series(table.rows, table.assumptions)[table.assumptions != ""]
    by_note = assumed.groupby(level=0, sort=False)
    yield from first([f"{note}: {row_list(numbers.to_numpy())}" for note, numbers in by_note])


def _repeats(kinds: pd.Series) -> Iterator[str]:
    """List the rows that are equal. `kinds` gives equal rows the same number."""
    count = kinds.duplicated().sum()
    if count:
        yield f"{count:,} row(s) repeat an earlier row's inputs and grade."
        yield "They count once, unless the rows are tested forward in time."
    repeated = kinds[kinds.duplicated(keep=False)]
    yield from first([row_list(same.index.to_numpy()) for _, same in repeated.groupby(repeated)])


def _conflicts(task: Task, cases: pd.DataFrame) -> Iterator[str]:
    """List the cases that have the same inputs and different grades."""
    names = cases["grade"].map(dict(enumerate(task.grade_names)))
    sets = (", ".join(f"row {row} {names[row]}" for row in rows) for rows in conflicts(task, cases))
    yield from first([f"same inputs: {each}" for each in sets])


def _balance(task: Task, cases: pd.DataFrame) -> Iterator[str]:
    """Count the cases of each grade."""
    counts = np.bincount(cases["grade"], minlength=len(task.grades))
    width = max(map(len, task.grade_names))
    for grade, count in zip(task.grade_names, counts, strict=True) if len(cases) else ():
        remark = "" if count else ": a model could not learn this grade"
        yield f"{grade:<{width}} {count:>6,} {count / len(cases):>4.0%}{remark}"


def _sites(task: Task, rows: pd.DataFrame, order: Order | None) -> Iterator[str]:
    """Say how a sweep would keep these graded rows apart: by site, in order, or by rock."""
    if rows.empty:
        return
    cases = assemble("this table", task, rows, order)
    if order and protocol_name(cases, "site") == "time":
        yield from [order.problem] if order.problem else remarks(cases.in_order)
        return
    sizes = cases.distinct["site"].value_counts()
    if cases.has_sites:
        yield f"{len(sizes):,} site(s). The largest has {sizes.iloc[0] / sizes.sum():.0%} of cases."
        if len(sizes) < Protocol.folds:
            yield f"Testing at a new site takes at least {Protocol.folds}."
        yield from _finding("no site", rows.index[rows["site"].isna()])
        yield from first([f"{size:>6,}  {site}" for site, size in sizes.items()])
    elif cases.unit() == "rock":
        yield f"The cases have {len(sizes):,} different rocks."
    yield from remarks(cases)
    yield from filter(None, [doubt(cases, "site")])


def _suspicious(table: Table, rows: pd.DataFrame, good: np.ndarray) -> Iterator[str]:
    """List the values that are unusual, constant, or at odds with a ratio in the file."""
    task = table.task
    for name, values in zip(task.feature_names, task.features(task.encode(rows)).T, strict=True):
        low, high = task[name].usual or (-np.inf, np.inf)
        yield from _finding(f"{name} below {low:g}", rows.index[values < low])
        yield from _finding(f"{name} above {high:g}", rows.index[values > high])
        if len(values) >= MIN_CASES and (values == values[0]).all():
            yield f"{name} is the same in every row, so it teaches nothing"
        if name not in task.input_names and name in table.numbers:
            # Ratios are often listed to two decimals.
            off = abs(table.numbers[name][good] - values) > RATIO_TOLERANCE * abs(values) + 0.005
            text = f"{table.headers[name]!r} is over {RATIO_TOLERANCE:.0%} off the inputs' {name}"
            yield from _finding(text, rows.index[off])


def _published(task: Task, rows: pd.DataFrame) -> Iterator[str]:
    """List the rows that repeat a published case or its rock."""
    theirs = shipped_task(published_kind(task))
    if not fits(task, theirs):
        yield "Not checked: no published table has this task's inputs and grades."
        return
    try:
        published = published_rows(theirs)
    except Unavailable as error:
        yield f"Not checked: {error}"
        return
    found = overlap(theirs, theirs.encode(rows), theirs.encode(published))
    row, case = found.copies
    grades = rows["grade"].to_numpy()[row]
    agreeing = (grades == published["grade"].to_numpy()[case]) | (grades == UNGRADED)
    same = np.isin(np.arange(len(rows)), row[agreeing])
    other, rock = found.copied & ~same, found.same_rock & ~found.copied
    yield from _finding("a published case", rows.index[same])
    yield from _finding("a published case's inputs, with another grade", rows.index[other])
    yield from _finding("a published rock, within 2%", rows.index[rock])


def _finding(text: str, rows: pd.Index) -> Iterator[str]:
    """Give a line that names these rows, or none if there are none."""
    if len(rows):
        yield f"{text}: {row_list(rows.to_numpy())}"
