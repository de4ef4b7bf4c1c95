"""`rockburst predict`: the user's own rows, each with the model's answer or the reason for none."""

import argparse
import codecs
import sys
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from rockburst.app.grading import combined
from rockburst.app.inputs import read_tables, same_file
from rockburst.app.report.contents import Report, TitleBlock
from rockburst.app.report.terminal import SHOWN, findings, outcome, reaches_text, rows_text
from rockburst.errors import UserError
from rockburst.model.caution import check_risk
from rockburst.site.totals import DETAILED
from rockburst.store.loading import open_model
from rockburst.tables.criteria import read_criteria
from rockburst.tables.limits import PAGE_LIMITS
from rockburst.tables.options import ReadOptions
from rockburst.tables.support import read_support
from rockburst.tables.table import Table
from rockburst.tables.workbook_writer import XLSX_ROWS
from rockburst.tables.writers import check_writable, output_file, write_csv, write_json
from rockburst.task.text import printable

FORMATS = ("csv", "json", "xlsx", "html")
MAX_ROWS = {"html": DETAILED, "xlsx": XLSX_ROWS}
CSV_MARK = codecs.BOM_UTF8
"""Without it, Excel garbles σ and Chinese in a CSV file."""


def predict(args: argparse.Namespace, options: ReadOptions) -> bool:
    """Grade the user's table and write the answer. Return whether every row could be used.

    That includes the rows of the site's log, if one is given.
    """
    form = _format(args)
    title_block = TitleBlock(args.project, args.revision, args.prepared_by, args.checked_by)
    if title_block.entries() and form not in MAX_ROWS:
        raise UserError("Only a page or a workbook has a title block. Add --output FILE.html.")
    if args.risk is not None:
        check_risk(args.risk)
    loaded = open_model(args.model)
    if form == "html":
        options = replace(options, limits=PAGE_LIMITS)
    table, log = read_tables(args, loaded.model.at_risk(args.risk), options)
    check_size(table, form)
    if args.joined and not table.joined:
        raise UserError(f"{table.path.name} was read as it is, with no join. Leave --joined out.")
    criteria = read_criteria(args.criteria, loaded.model.task) if args.criteria else ()
    support = args.support and read_support(args.support, loaded.model.task, options.encoding)
    report = Report(loaded, table, args.risk, log, criteria, args.since, title_block, support)

    # Standard output is kept for the data where a program may be reading it.
    remarks = sys.stdout if form == "table" else sys.stderr
    opening = [*report.warnings, *report.reading()]
    print(*map(printable, opening), sep="\n", end="\n\n", file=remarks)
    if args.joined:
        with output_file(args.joined) as file:
            file.write(CSV_MARK)
            write_csv(table.cells, file)
    if args.output:
        with output_file(args.output) as file:
            file.write(CSV_MARK if form == "csv" else b"")
            write(report, form, file)
    elif form == "table":
        print(rows_text(report), end="\n\n")
        if report.alignment.by_chainage and len(table.cells) <= SHOWN and report.summary.reaches:
            print(reaches_text(report), end="\n\n")
    else:
        write(report, form, sys.stdout.buffer)
    totals = findings(report)
    if totals:
        print(totals, end="\n\n", file=remarks)
    sys.stdout.flush()
    print(outcome(report, args.output), file=sys.stderr)
    return bool(not table.problems.any() and not report.log_problems().any())


def check_size(table: Table, form: str) -> None:
    """Refuse a table that has too many rows for a form of output."""
    if form in MAX_ROWS and len(table.cells) > MAX_ROWS[form]:
        raise UserError(
            f"A .{form} file takes up to {MAX_ROWS[form]:,} rows, and {table.path.name} has "
            f"{len(table.cells):,}. Write .csv instead, with rockburst predict."
        )


def write(report: Report, form: str, file: BinaryIO) -> None:
    """Write a report to an open file, in one of the `FORMATS`."""
    if form == "html":
        from rockburst.app.report.page import render

        file.write(render(report).encode())
    elif form == "xlsx":
        from rockburst.app.report.workbook import write_workbook

        write_workbook(report, file)
    else:
        (write_csv if form == "csv" else write_json)(combined(report.table, report.answers), file)


def _format(args: argparse.Namespace) -> str:
    """Choose the form of the output, and refuse one that cannot be written before any work."""
    output: Path | None = args.output
    if args.joined:
        if args.joined.suffix.lower() != ".csv" or (
            output and output.resolve() == args.joined.resolve()
        ):
            raise UserError(f"--joined takes a .csv file of its own, unlike {args.joined}.")
        _check_output(args, "--joined", args.joined)
    if output is None:
        return args.format or "table"
    form = output.suffix.lower().removeprefix(".")
    if form not in FORMATS:
        raise UserError(f"--output must end in .csv, .json, .xlsx or .html, unlike {output}.")
    if args.format not in (None, form):
        raise UserError(
            f"--format {args.format} contradicts --output {output}. Leave --format out."
        )
    _check_output(args, "--output", output)
    return form


def _check_output(args: argparse.Namespace, option: str, output: Path) -> None:
    """Refuse an output path that is one of the input files, or that cannot be written."""
    sources = [args.file, *args.more_files, args.observed, args.criteria, args.support]
    for source in filter(None, sources):
        if same_file(source, output):
            raise UserError(f"{option} would overwrite the input, {source}. Choose another name.")
    check_writable(output)
