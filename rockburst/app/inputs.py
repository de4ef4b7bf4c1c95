"""The files that `rockburst predict` reads. Its reading options serve the table and the log."""

import argparse
from dataclasses import replace
from pathlib import Path

from rockburst.app.observed import LOG_LABELS, Log
from rockburst.errors import UserError
from rockburst.tables.options import ReadOptions
from rockburst.tables.reader import read_table
from rockburst.tables.table import Table
from rockburst.task.definition import Task
from rockburst.task.questions import Question
from rockburst.task.spelling import folded


def read_tables(
    args: argparse.Namespace, task: Task, options: ReadOptions
) -> tuple[Table, Log | None]:
    """The stretches to grade, and the log if there is one. They may be one table."""
    if not args.observed:
        if options.grades or args.observed_sheet or args.observed_encoding:
            raise UserError("--grades and the --observed-… options describe a log. Add --observed.")
        return read_table(args.file, task, options, labels=["chainage"]), None
    if same_file(args.file, args.observed) and args.observed_sheet in (None, options.sheet):
        options = replace(options, encoding=args.observed_encoding or options.encoding)
        table = read_table(args.file, task, options, LOG_LABELS)
        if options.sheet and "grade" not in table.headers:
            raise UserError(
                f"The sheet {options.sheet!r} has no column of grades. Name the log's sheet with "
                "--observed-sheet, or the column with --column grade=HEADER."
            )
        return table, Log(table)
    options = replace(options, shared=True)
    table = read_table(args.file, task, options, labels=["chainage"])
    encoding = args.observed_encoding or options.encoding
    log = _read_log(
        args.observed, task, replace(options, sheet=args.observed_sheet, encoding=encoding)
    )
    headers = [folded(header) for header in (*table.cells, *log.cells)]
    for pair in args.column:
        if not any(folded(pair.partition("=")[2]) in header for header in headers):
            raise UserError(f"--column {pair}: neither {args.file} nor {args.observed} has it.")
    return table, Log(log)


def same_file(one: Path, other: Path) -> bool:
    return one.exists() and other.exists() and one.samefile(other)


def _read_log(path: Path, task: Task, options: ReadOptions) -> Table:
    try:
        return read_table(path, task, options, LOG_LABELS)
    except Question as question:
        if question.option not in ("sheet", "encoding"):
            raise
        flag = question.option
        raise UserError(str(question).replace(f"--{flag}", f"--observed-{flag}")) from None
