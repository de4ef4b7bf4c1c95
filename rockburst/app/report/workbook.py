"""A report as an Excel workbook. The rows are its first sheet, where a program looks for them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from math import ceil
from typing import Any, BinaryIO

import pandas as pd
from rich.cells import cell_len

from rockburst.app.grading import combined
from rockburst.app.report.colours import colours
from rockburst.app.report.contents import Report
from rockburst.app.report.legend import LIMITS, column_meanings, criteria_notes, record, terms
from rockburst.app.report.summary import DETAILED, INTERVAL
from rockburst.app.words import percent
from rockburst.model.answer import GRADED
from rockburst.tables.workbook_writer import workbook, write_cell
from rockburst.tables.writers import exact_numbers

WRAP = {"text_wrap": True, "valign": "top", "align": "left"}
HEADER = WRAP | {"bold": True, "font_color": "#ffffff", "bg_color": "#1d2630"}


@dataclass
class Sheet:
    """A sheet that is written from the top down."""

    book: Any
    name: str
    widths: Sequence[int]
    row: int = 0
    sheet: Any = field(init=False)

    def __post_init__(self) -> None:
        self.sheet = self.book.add_worksheet(self.name)
        self.sheet.set_paper(9)  # A4
        self.sheet.set_landscape()
        self.sheet.fit_to_pages(1, 0)
        for column, width in enumerate(self.widths):
            self.sheet.set_column(column, column, width)

    def cells(self, values: Iterable[Any], styles: Iterable[Any]) -> None:
        for column, (value, style) in enumerate(zip(values, styles, strict=False)):
            write_cell(self.sheet, self.row, column, value, style)
        self.row += 1

    def header(self, names: Sequence[str], rows: int = 0) -> None:
        """With a filter over that many rows."""
        if rows:
            self.sheet.autofilter(self.row, 0, self.row + rows, len(names) - 1)
            self.sheet.freeze_panes(self.row + 1, 0)
            self.sheet.repeat_rows(self.row)
        self.cells(names, [self.book.add_format(HEADER)] * len(names))

    def paragraphs(self, title: str, texts: Sequence[str], size: int = 12) -> None:
        """Across all the columns. Excel does not fit the height of merged cells to their text."""
        self.row += bool(self.row)
        self.cells([title], [self.book.add_format({"bold": True, "font_size": size})])
        style = self.book.add_format(WRAP)
        for text in texts:
            self.sheet.set_row(self.row, 15 * ceil(cell_len(text) / sum(self.widths)) + 2)
            self.sheet.merge_range(self.row, 0, self.row, len(self.widths) - 1, "", style)
            self.cells([text], [style])


def write_workbook(report: Report, file: BinaryIO) -> None:
    with workbook(file) as book:
        names = report.task.grade_names
        chips = {
            name: book.add_format({"bg_color": fill, "font_color": ink, "valign": "top"})
            for name, (fill, ink) in zip(names, colours(len(names)), strict=True)
        }
        _rows(book, report, chips)
        _summary(Sheet(book, "Summary", [14, 14, 14, 14, 14, 70]), report, chips)
        if len(report.answers) <= DETAILED:
            _reaches(Sheet(book, "Reaches", [26, 11, 11, 18, 44, 52, 52, 36]), report, chips)
        _legend(Sheet(book, "Legend", [26, 110]), report, chips)


def _rows(book: Any, report: Report, chips: dict[str, Any]) -> None:
    shares = list(report.task.probability_names)
    table = combined(report.table, report.answers.round(dict.fromkeys(shares, 3)))
    sample = table.head(200).astype(str).fillna("")
    widths = [max(cell_len(name) + 4, *map(cell_len, cells)) + 1 for name, cells in sample.items()]
    sheet = Sheet(book, "grades", [min(width, 40) for width in widths])
    sheet.header(list(table), len(table))
    percentage = book.add_format({"num_format": "0%"})
    plain = [percentage if name in shares else None for name in table]
    coloured = [name in ("observed", *GRADED, *report.criteria_titles) for name in report.answers]
    coloured = [False] * (len(plain) - len(coloured)) + coloured
    numeric = pd.DataFrame(
        {n: exact_numbers(c) if c.dtype == "str" else False for n, c in table.items()}, table.index
    )
    for cells, numbers in zip(table.itertuples(index=False), numeric.to_numpy(bool), strict=True):
        sheet.cells(
            [float(cell) if number else cell for cell, number in zip(cells, numbers, strict=True)],
            [chips.get(c) if on else s for c, on, s in zip(cells, coloured, plain, strict=True)],
        )


def _summary(sheet: Sheet, report: Report, chips: dict[str, Any]) -> None:
    summary, loaded = report.summary, report.loaded
    sheet.paragraphs(report.title, [*loaded.warnings, *report.reading_in_words()], 16)
    for title, lines in report.left_out().items():
        sheet.paragraphs(title, lines)
    metres, detailed = report.places.alignment.in_metres, len(report.answers) <= DETAILED
    beyond = [f"Intervals and reaches are given for up to {DETAILED:,} rows."] * (not detailed)
    sheet.paragraphs(f"{'Metres' if metres else 'Rows'} at each grade", summary.remarks() + beyond)
    sheet.header(["Grade", "Plan for", "Expected", f"{INTERVAL}, from", "to", "On site"])
    number = sheet.book.add_format(WRAP | {"num_format": '#,##0" m"' if metres else "#,##0.0"})
    styles = [number] * 4 + [sheet.book.add_format(WRAP)]
    for at, grade in reversed(list(enumerate(report.task.grades))):
        ends = summary.intervals[:, at].round(1) if detailed else ["", ""]
        amounts = [summary.planned[at].round(3), summary.expected[at].round(1), *ends]
        sheet.cells([grade.name, *amounts, grade.meaning], [chips[grade.name], *styles])
    if lesson := report.lesson:
        changes = map(report.change, lesson.changes[:DETAILED])
        sheet.paragraphs("What the site's log taught", [*lesson.lines(), *changes])
    sheet.paragraphs(f"The model: {loaded.name}", [record(loaded, report.risk)])
    sheet.paragraphs("Limits of use", LIMITS)


def _reaches(sheet: Sheet, report: Report, chips: dict[str, Any]) -> None:
    reaches, names = report.summary.reaches, report.task.grade_names
    alignment = report.places.alignment
    headers = ["Reach", "Metres" if alignment.in_metres else "Rows", "Plan for", "Chance"]
    headers += ["What each input adds, in points", "Nearest cases", "Next step", "Turning points"]
    sheet.header(headers, len(reaches))
    wrap = sheet.book.add_format(WRAP)
    for reach in reaches:
        cells = [reach.name, alignment.weights[reach.positions].sum().round(3), names[reach.plan]]
        if why := report.reasons.get(reach):
            cells += [
                f"{percent(why.chance)} for {why.event}",
                f"From {percent(why.typical)} for a typical case: {', '.join(map(str, why.parts))}",
                "\n".join(f"{case.authors}: {names[case.grade]}" for case in why.cases),
                why.next_step.text,
                "\n".join(why.turns),
            ]
        sheet.cells(cells, [wrap, wrap, chips[names[reach.plan]], *[wrap] * 5])


def _legend(sheet: Sheet, report: Report, chips: dict[str, Any]) -> None:
    wrap = sheet.book.add_format(WRAP)
    grades = {grade.name: grade.meaning for grade in report.task.grades}
    for title, meanings in [
        ("Grade", grades),
        ("Term", terms(report.model)),
        ("Column", column_meanings(report)),
    ]:
        sheet.header([title, "Meaning"])
        for name, meaning in meanings.items():
            sheet.cells([name, meaning], [chips[name] if meanings is grades else wrap, wrap])
        sheet.row += 1
    if notes := criteria_notes(report):
        sheet.paragraphs("Criteria", notes)
