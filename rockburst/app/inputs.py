"""Reading a table of stretches and its log, for `rockburst predict` and the web page alike."""

import argparse
import filecmp
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from rockburst.app.observed import Log
from rockburst.errors import UserError
from rockburst.model.fitted import Model
from rockburst.site.log import MAX_ENTRIES
from rockburst.site.reaches import Alignment, overlap_problems
from rockburst.tables.options import ReadOptions
from rockburst.tables.project import read_files, sheet_names
from rockburst.tables.reader import read_table
from rockburst.tables.table import Table
from rockburst.task.definition import Task
from rockburst.task.language import _
from rockburst.task.questions import Question
from rockburst.task.remarks import joined
from rockburst.task.spelling import folded

LOG_LABELS = ("chainage", "grade")


@dataclass(frozen=True)
class Source:
    """A file, with the answers that say how to read it. A project may have `more` files."""

    path: Path
    options: ReadOptions
    more: Sequence[Path] = ()


class LogQuestion(Question):
    """A question about the log's file, and not about the table's."""


def read_site(
    task: Task, design: Source, log: Source | None, model: Model | None = None
) -> tuple[Table, Log | None]:
    """Read the stretches to grade, and the log if there is one. They may be one table.

    Args:
        task: What their columns mean.
        design: One table, or the workbook or files of a project, which are joined.
        log: The grades that were observed.
        model: At the chosen risk. A stretch with cover at both ends is split by its plan.

    Raises:
        Question: A file could mean several things. It is a `LogQuestion` if that is the log.
    """
    if log and _same_table(design, log):
        options = replace(
            design.options,
            columns={**log.options.columns, **design.options.columns},
            encoding=design.options.encoding or log.options.encoding,
            grades=design.options.grades or log.options.grades,
        )
        table = _read_design(replace(design, options=options), task, LOG_LABELS)
        if table.joined and "grade" not in table.headers:
            question = _("Which sheet of {file} is the log?").format(file=design.path.name)
            sheets = [name for name in sheet_names(log.path, task, options) if name != table.sheet]
            raise LogQuestion("sheet", question, {name: name for name in sheets})
        if options.sheet and "grade" not in table.headers and not options.shared:
            raise UserError(
                f"The sheet {options.sheet!r} has no column of grades. Name the log's sheet with "
                "--observed-sheet, or the column with --column grade=HEADER."
            )
        table = _without_overlaps(table, np.isnan(Log(table).grades))
        return table, Log(table)
    table = _read_design(design, task, ["chainage"], model)
    if log is None:
        return _without_overlaps(table, np.ones(len(table.cells), bool)), None
    try:
        logged = Log(_read_log(log, task))
    except Question as question:
        raise LogQuestion(question.option, question.question, question.choices) from None
    copied = logged.copies_in(table)[~np.isnan(logged.grades)]
    return _without_overlaps(table, ~np.isin(np.arange(len(table.cells)), copied)), logged


def read_tables(
    args: argparse.Namespace, model: Model, options: ReadOptions
) -> tuple[Table, Log | None]:
    """Read the files that the command names. Its reading options serve both of them."""
    task, more = model.reading, args.more_files
    if not args.observed:
        if options.grades or args.observed_sheet or args.observed_encoding or args.since:
            raise UserError(
                "--grades, --since and the --observed-… options describe a log. Add --observed."
            )
        return read_site(task, Source(args.file, options, more), None, model)
    own_sheet = options.sheet if _same_bytes(args.file, args.observed) else None
    log_options = replace(
        options,
        sheet=args.observed_sheet or own_sheet,
        encoding=args.observed_encoding or options.encoding,
    )
    design, log = Source(args.file, options, more), Source(args.observed, log_options)
    if not _same_table(design, log):
        design = replace(design, options=replace(options, shared=True, grades=None))
        log = Source(args.observed, replace(log_options, shared=True))
    try:
        table, logged = read_site(task, design, log, model)
    except LogQuestion as question:
        flag = question.option
        if flag not in ("sheet", "encoding"):
            raise
        raise UserError(str(question).replace(f"--{flag}", f"--observed-{flag}")) from None
    assert logged
    headers = [folded(header) for header in (*table.cells, *logged.table.cells)]
    for pair in args.column if logged.table is not table and not table.joined else []:
        if not any(folded(pair.partition("=")[2]) in header for header in headers):
            raise UserError(f"--column {pair}: neither {args.file} nor {args.observed} has it.")
    return table, logged


def same_file(one: Path, other: Path) -> bool:
    """Tell whether two paths lead to one file."""
    return one.exists() and other.exists() and one.samefile(other)


def _same_bytes(one: Path, other: Path) -> bool:
    """Tell whether two paths are both files, and have identical contents."""
    return one.is_file() and other.is_file() and filecmp.cmp(one, other, shallow=False)


def _same_table(design: Source, log: Source) -> bool:
    """Tell whether the rows to grade and the log are the same sheet of identical files."""
    return design.options.sheet == log.options.sheet and _same_bytes(design.path, log.path)


def _read_design(
    source: Source, task: Task, labels: Sequence[str], model: Model | None = None
) -> Table:
    """Read the table of stretches to grade, joining a project's files if it has several."""
    plan = (lambda inputs: model.answer(inputs).plan_for) if model else None
    table = read_files([source.path, *source.more], task, source.options, labels, plan)
    return _with_choices(table, source)


def _with_choices(table: Table, source: Source) -> Table:
    """Record in a table each choice that the user made about how to read it."""
    options = source.options
    choices = [
        (None if table.joined else table.sheet, _("The sheet {choice} was read.")),
        (options.encoding, _("The text was read in the encoding {choice}.")),
        (options.grades if table.grades else None, _("Grades were read on the scale {choice}.")),
    ]
    remarks = [sentence.format(choice=repr(choice)) for choice, sentence in choices if choice]
    named = {*options.columns, *options.columns.values()}
    remarks += [
        _("The column {header} was chosen for {name}.").format(header=repr(header), name=name)
        for name, header in table.headers.items()
        if header in named
    ]
    title = table.title
    if options.sheet:
        title = f"{table.title or source.path.name} ({options.sheet})"
    return replace(table, title=title, remarks=[*remarks, *table.remarks])


def _read_log(source: Source, task: Task) -> Table:
    """Read a log. It needs no inputs of its own if its rows can be found in the design table."""
    # A page does not list the log's rows, so it takes more of them than of the table's.
    limits = source.options.limits
    options = replace(source.options, limits=replace(limits, rows=max(limits.rows, MAX_ENTRIES)))
    table = read_table(source.path, task.requiring([]), options, LOG_LABELS)
    if not (table.locations.has_chainage.any() or table.locations.places.any()):
        table = read_table(source.path, task, options, LOG_LABELS)
    return _with_choices(table, source)


def _without_overlaps(table: Table, compared: np.ndarray) -> Table:
    """Mark as wrong the rows whose spans overlap on one drive.

    Args:
        table: The design table.
        compared: Which rows to check. Entries of a log may overlap anything.

    Raises:
        Question: Most rows overlap, and a column that is not used would put them on several drives.
    """
    partners = Alignment(table.locations).overlaps(compared)
    if (partners < 0).all():
        return table
    if 2 * np.count_nonzero(partners >= 0) > compared.sum() and "drive" not in table.headers:
        separating = [header for header in table.unused if _separates(table, header, compared)]
        if separating:
            question = _(
                "In {file}, most spans overlap, as those of twin tubes do. Which column names "
                "each row's drive? If none does, correct the chainages."
            )
            choices = {f"drive={header}": header for header in separating}
            raise Question("column", question.format(file=table.path.name), choices)
    return replace(table, problems=joined(table.problems, overlap_problems(partners, table.rows)))


def _separates(table: Table, header: str, compared: np.ndarray) -> bool:
    """Tell whether no spans would overlap if a column named the drives, and not just the rows."""
    names = table.cells[header].to_numpy(object)
    if len(set(names)) > max(len(names) / 2, 2):
        return False
    return bool((Alignment(replace(table.locations, drives=names)).overlaps(compared) < 0).all())
