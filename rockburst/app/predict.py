"""`rockburst predict`: the user's own rows, each with the model's answer or the reason for none."""

import argparse
import codecs
import sys
from pathlib import Path

import numpy as np

from rockburst.app.grading import answer_rows, combined
from rockburst.app.terminal import print_answers
from rockburst.errors import UserError
from rockburst.loading import open_model
from rockburst.tables.options import ReadOptions
from rockburst.tables.reader import read_table
from rockburst.tables.writers import WRITERS, XLSX_ROWS, atomic
from rockburst.task.remarks import listing

MAX_ROWS = {"html": 10_000, "xlsx": XLSX_ROWS}


def output_format(source: Path, output: Path | None, asked: str | None) -> str:
    """Refuses an output that cannot be written, before any work is done."""
    if output is None:
        return asked or "table"
    form = output.suffix.lower().removeprefix(".")
    if form not in (*WRITERS, "html"):
        raise UserError(f"--output must end in .csv, .json, .xlsx or .html, unlike {output}.")
    if asked not in (None, form):
        raise UserError(f"--format {asked} contradicts --output {output}. Leave --format out.")
    if not output.parent.is_dir():
        raise UserError(f"The folder {output.parent} does not exist.")
    if output.exists() and source.exists() and output.samefile(source):
        raise UserError(f"--output would overwrite the input, {source}. Choose another name.")
    return form


def predict(args: argparse.Namespace, options: ReadOptions) -> bool:
    """Whether every row was graded."""
    output, form = args.output, output_format(args.file, args.output, args.format)
    fetched = open_model(args.model)
    model = fetched.model.at_risk(args.risk)
    table = read_table(args.file, model.reading, options, labels=["chainage"])
    if len(table.cells) > MAX_ROWS.get(form, np.inf):
        raise UserError(
            f"A .{form} file takes up to {MAX_ROWS[form]:,} rows, and {table.path} has "
            f"{len(table.cells):,}. Write .csv instead."
        )
    answers = answer_rows(model, table)
    if output:
        with atomic(output) as file:
            if form == "html":
                from rockburst.app.page import render

                file.write(render(table, answers, fetched).encode())
            else:
                # Without the mark, Excel garbles σ and Chinese in a CSV file.
                file.write(codecs.BOM_UTF8 if form == "csv" else b"")
                WRITERS[form](combined(table, answers), file)
    elif form == "table":
        print_answers(table, answers)
    else:
        WRITERS[form](combined(table, answers), sys.stdout.buffer)
    sys.stdout.flush()

    counts = answers["plan_for"].value_counts()
    plans = ", ".join(
        f"{counts[grade]:,} {grade}" for grade in model.task.grade_names[::-1] if grade in counts
    )
    lines = [f"Model: {fetched.name}. {fetched.record}", *table.notes()]
    lines.append(f"Graded {table.good.sum():,} of {len(answers):,} rows.")
    lines[-1] += f" Plan for: {plans}." * bool(plans) + f" Wrote {output}." * bool(output)
    if not table.good.all():
        lines.append(f"These rows have no grade:\n{listing(table.rows, table.problems)}")
    print("", *lines, *fetched.warnings, sep="\n", file=sys.stderr)
    return bool(table.good.all())
