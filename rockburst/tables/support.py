"""A project's own support for each grade: its class, and its quantities and rate per metre."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from rockburst.errors import UserError
from rockburst.tables.formats.cells import TABLE_SCORE
from rockburst.tables.formats.files import only_table, read_sheets
from rockburst.tables.limits import Limits
from rockburst.tables.options import ReadOptions
from rockburst.task.cells.grades import could_be_grades, read_grades
from rockburst.task.cells.numerals import decimal_mark, number, quoted
from rockburst.task.definition import Task
from rockburst.task.language import _
from rockburst.task.questions import Question
from rockburst.task.spelling import folded

LIMITS = Limits(bytes=50_000_000, cells=1_000_000)
_RATE = re.compile(r"\b(rate|price|cost)\b|单价|造价|费用|价格")
_CLASS = re.compile(r"\b(class|type|support|category)\b|支护|衬砌")
_PER = r"(?:/|\bper\b|每)\s*"
_PER_METRE = re.compile(_PER + r"(?:(?:linear |running |lin\.? ?)?(?:m|lm|metre|meter)\b|延?米)")
_PER_ANYTHING = re.compile(_PER)
_PER_AREA_OR_VOLUME = re.compile(_PER + r"(?:m\^?[23]|米[23])")


@dataclass(frozen=True, eq=False)
class Support:
    """What each grade takes for one metre of a drive.

    Attributes:
        classes: The name of each grade's support class, the mildest grade first. It may be "".
        headers: The quantities' headers, as the file has them, and last the rate's.
        per_metre: (grades, headers): the quantities and the rate.
        unused: The headers of the other columns, such as a bolt's length or a remark.
    """

    classes: list[str]
    headers: list[str]
    per_metre: np.ndarray
    unused: list[str]

    @property
    def total_headers(self) -> list[str]:
        """The headers as they suit a total: without "per metre", and with the rate as a cost."""
        *quantities, rate = self.headers
        currency = re.search(r"\s*[(（].*", rate)
        cost = _("Cost") + (currency[0] if currency else "")
        pattern = re.compile(_PER_METRE.pattern, re.IGNORECASE)
        shortened = (pattern.sub("", header) for header in [*quantities, cost])
        return [re.sub(r"\s*[(（]\s*[)）]|\s+(?=[)）])", "", each).strip() for each in shortened]


def read_support(path: Path, task: Task, encoding: str | None = None) -> Support:
    """Read a table with a row for each grade.

    It has a column of grades in words, a rate for each metre, and perhaps a support class. Every
    other column whose header says "per metre" or "/m" is a quantity.
    """
    try:
        options = ReadOptions(encoding=encoding, shared=True, limits=LIMITS)
        sheet = only_table(read_sheets(path, _header_score, options), _header_score)
    except Question as question:
        advice = _("Save the support on one sheet of a workbook, or as a CSV file in UTF-8.")
        raise UserError(f"{question.question} {advice}") from None
    try:
        shown = sheet.cells.drop([*sheet.hidden_rows, *sheet.struck_rows], errors="ignore")
        return _support(_under_header(shown.fillna("")), task)
    except UserError as error:
        raise UserError(f"{sheet.title}: {error}") from None


def _header_score(row: list[str]) -> int:
    """Score a row as the header of a support table: 0 unless it names a rate or cost."""
    headers = list(filter(None, map(folded, row)))
    return TABLE_SCORE if len(headers) > 1 and any(map(_RATE.search, headers)) else 0


def _under_header(grid: pd.DataFrame) -> pd.DataFrame:
    """Give the rows below the header, without any that hold only a note."""
    for row_number, row in grid.head(20).iterrows():
        if _header_score(row.tolist()):
            rows = grid[grid.index > row_number].set_axis(row.tolist(), axis=1)
            rows = rows.loc[rows.ne("").sum(axis=1) > 1, rows.columns != ""]
            if rows.columns.has_duplicates:
                header = quoted(rows.columns[rows.columns.duplicated()][0])
                raise UserError(_("Two columns have the header {header}.").format(header=header))
            return rows
    raise UserError(_('No column holds the rate. Give one a header such as "Rate (USD/m)".'))


def _support(rows: pd.DataFrame, task: Task) -> Support:
    """Find each grade's support class, quantities and rate in the rows of a table."""
    graded = [name for name in rows if could_be_grades(task, rows[name], numerals=False)]
    if not graded:
        message = _("No column holds the grades. Give each row one of these words: {grades}.")
        raise UserError(message.format(grades=_(", ").join(map(_, task.grade_names))))
    # A class such as "Light" may also read as a grade.
    grade = next((name for name in graded if not _CLASS.search(folded(name))), graded[0])
    rows = _in_grade_order(rows, grade, task).drop(columns=grade)
    rate = _rate_header(list(rows))
    headers = [*(name for name in rows if name != rate and _is_per_metre(name)), rate]
    others = [name for name in rows if name not in headers]
    named = next((name for name in others if _CLASS.search(folded(name))), None)
    return Support(
        classes=rows[named].tolist() if named else [""] * len(rows),
        headers=headers,
        per_metre=_numbers(rows[headers]),
        unused=[name for name in others if name != named],
    )


def _in_grade_order(rows: pd.DataFrame, header: str, task: Task) -> pd.DataFrame:
    """Sort the rows from the mildest grade. Refuse them unless each grade has one row."""
    grades = read_grades(task, rows[header]).values
    if np.isnan(grades).any():
        row = rows.index[np.isnan(grades)][0]
        message = _("Row {row} has {cell} where its grade should be.")
        raise UserError(message.format(row=row, cell=quoted(rows.loc[row, header])))
    for grade, name in enumerate(task.grade_names):
        count = np.count_nonzero(grades == grade)
        if count != 1:
            message = _("Each grade needs one row, and {grade} has {count}.")
            raise UserError(message.format(grade=_(name), count=count))
    return rows.iloc[np.argsort(grades)]


def _is_per_metre(header: str) -> bool:
    """Tell whether a header says per metre of drive, and not per square or cubic metre."""
    text = folded(header)
    return bool(_PER_METRE.search(text)) and not _PER_AREA_OR_VOLUME.search(text)


def _rate_header(headers: list[str]) -> str:
    """Find the one header of the cost per metre. Refuse a table with none or several."""
    rates = [name for name in headers if _RATE.search(folded(name))]
    usable = [n for n in rates if _is_per_metre(n) or not _PER_ANYTHING.search(folded(n))]
    if len(usable) != 1:
        message = _("One column must hold the whole rate for each metre, unlike {headers}.")
        raise UserError(message.format(headers=_(", ").join(map(quoted, rates))))
    return usable[0]


def _numbers(rows: pd.DataFrame) -> np.ndarray:
    """Read the quantities and, in the last column, the rate. A blank or a dash is no quantity."""
    decimal = decimal_mark(pd.Series(rows.to_numpy().ravel(), dtype="str"))
    values = np.zeros(rows.shape)
    for (position, column), cell in np.ndenumerate(rows.to_numpy()):
        place = {"row": rows.index[position], "header": quoted(rows.columns[column])}
        try:
            value = number(cell, decimal)
        except ValueError as reason:
            message = _("Row {row}, column {header}: {reason}.")
            raise UserError(message.format(reason=reason, **place)) from None
        # A cell such as "?" or "TBD" is not yet known, and must not be priced as none.
        if not cell.strip("-–—/") and column < rows.shape[1] - 1:
            value = 0
        if not 0 <= value < np.inf:
            message = _("Row {row}, column {header} needs a number that is 0 or more.")
            raise UserError(message.format(**place))
        values[position, column] = value
    return values
