"""`rockburst predict`: the user's own rows, each with the model's answer or the reason for none."""

import codecs
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from rockburst.app.terminal import print_answers
from rockburst.errors import UserError
from rockburst.loading import fetch
from rockburst.model.fitted import Model
from rockburst.schema import GRADES, INPUTS
from rockburst.tables.layout import distinct
from rockburst.tables.reader import Table, joined
from rockburst.tables.writers import WRITERS, XLSX_ROWS, atomic
from rockburst.task.validation import listing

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


def predict(table: Table, uri: str, form: str, output: Path | None) -> bool:
    """Whether every row was graded."""
    if len(table.cells) > MAX_ROWS.get(form, np.inf):
        raise UserError(
            f"A .{form} file takes up to {MAX_ROWS[form]:,} rows, and {table.path} has "
            f"{len(table.cells):,}. Write .csv instead."
        )
    fetched = fetch(uri)
    answers = answer_rows(fetched.model, table)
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
    plans = ", ".join(f"{counts[grade]:,} {grade}" for grade in GRADES[::-1] if grade in counts)
    lines = [f"Model: {fetched.name}. {fetched.record}", *table.notes()]
    lines.append(f"Graded {table.good.sum():,} of {len(answers):,} rows.")
    lines[-1] += f" Plan for: {plans}." * bool(plans) + f" Wrote {output}." * bool(output)
    if not table.good.all():
        lines.append(f"These rows have no grade:\n{listing(table.rows, table.problems)}")
    print("", *lines, *fetched.warnings, sep="\n", file=sys.stderr)
    return bool(table.good.all())


def answer_rows(model: Model, table: Table) -> pd.DataFrame:
    """The model's columns and `problem`, by row number."""
    good = table.good
    answers = model.describe(table.inputs[good], table.cells.index[good])
    if table.derived.any():
        answers["flags"] = joined(table.derived[good], answers["flags"].to_numpy(object))
    return answers.reindex(table.cells.index).assign(problem=table.problems)


def combined(table: Table, answers: pd.DataFrame) -> pd.DataFrame:
    """The user's columns, the inputs that are not as the user wrote them, and the answers."""
    own = table.cells.copy(deep=False)
    for name, values in table.numbers.items():
        # As numbers, so that the output has one decimal mark. A bad cell keeps its column as it is.
        if not table.unreadable[name] and not np.isinf(values).any():
            own[table.headers[name]] = values
    used = {
        f"used_{name}": np.where(table.good, values.round(9), np.nan)
        for name, values in zip(INPUTS, table.inputs.T, strict=True)
        if name in table.units or (np.isnan(table.numbers.get(name, np.nan)) & (values > 0)).any()
    }
    ours = pd.concat([pd.DataFrame(used, answers.index), answers], axis=1)
    theirs = [f"input_{header}" if header in ours else header for header in own]
    own.columns = distinct([*ours, *theirs])[len(ours.columns) :]
    return pd.concat([own, ours], axis=1)
