"""Open any file that holds a table."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from rockburst.errors import UserError
from rockburst.tables.formats.cells import TABLE_SCORE, Score, Sheet
from rockburst.tables.formats.text import read_text
from rockburst.tables.options import ReadOptions
from rockburst.task.language import _
from rockburst.task.questions import Question
from rockburst.task.spelling import key

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
DOCUMENTS = (".pdf", ".doc", ".docx", ".ppt", ".pptx", ".png", ".jpg", ".jpeg", ".dwg", ".zip")


def read_sheets(path: Path, score: Score, options: ReadOptions) -> list[Sheet]:
    """Read each sheet of a file that looks like a table, or else the first that is not blank.

    A text file is one sheet. If `options.sheet` names a sheet, only that one is read.
    """
    if path.suffix.lower() in DOCUMENTS:
        raise UserError(
            _("{file} is not a table. Give a CSV file or a workbook.").format(file=path.name)
        )
    try:
        options.limits.check(path, bytes=path.stat().st_size)
        if path.suffix.lower() in WORKBOOKS:
            sheets = _sheets_of_workbook(path, score, options)
        else:
            sheets = [_sheet_of_text(path, score, options)]
    except FileNotFoundError:
        raise UserError(_("{file} does not exist.").format(file=path)) from None
    except OSError as error:
        reason = error.strerror or error
        raise UserError(
            _("{file} cannot be read: {reason}.").format(file=path, reason=reason)
        ) from None
    if all(sheet.cells.empty for sheet in sheets):
        raise UserError(_("{file} is empty.").format(file=path))
    return sheets


def only_table(sheets: Sequence[Sheet], score: Score) -> Sheet:
    """Pick the one sheet that holds a table, and ask if several do."""
    tables = [
        sheet for sheet in sheets if len(sheets) > 1 and sheet.best_score(score) >= TABLE_SCORE
    ]
    if len(tables) > 1:
        names = [str(sheet.name) for sheet in tables]
        question = _("{file} has tables on the sheets {sheets}. Which one should be read?").format(
            file=tables[0].path.name, sheets=_(", ").join(map(repr, names))
        )
        raise Question("sheet", question, {name: name for name in names})
    return (tables or sheets)[0]


def read_grid(path: Path, score: Score, options: ReadOptions) -> pd.DataFrame:
    """Read the cells of the one table in a file, laid out as `Sheet.cells`."""
    return only_table(read_sheets(path, score, options), score).cells


def _sheets_of_workbook(path: Path, score: Score, options: ReadOptions) -> list[Sheet]:
    """Read a workbook's tables, and refuse an encoding that was given for it in vain."""
    from rockburst.tables.formats.workbook import read_workbook

    if key(options.encoding or "utf-8") != "utf8" and not options.shared:
        raise UserError(
            _("{file} is a workbook, which needs no encoding. Leave it out.").format(file=path)
        )
    return read_workbook(path, score, options.sheet and str(options.sheet), options.limits)


def _sheet_of_text(path: Path, score: Score, options: ReadOptions) -> Sheet:
    """Read a text file as one sheet, and refuse a sheet's name that was given in vain."""
    if options.sheet and not options.shared:
        raise UserError(
            _("{file} is not a workbook, so it has no sheet {sheet}.").format(
                file=path, sheet=repr(options.sheet)
            )
        )
    return Sheet(path, read_text(path, score, options.encoding, options.limits))
