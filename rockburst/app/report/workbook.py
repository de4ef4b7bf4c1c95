"""A report as an Excel workbook. The rows are its first sheet, where a program looks for them."""

from typing import Any, BinaryIO

import numpy as np
import pandas as pd
from rich.cells import cell_len

from rockburst.app.grading import combined
from rockburst.app.report import legend
from rockburst.app.report.colours import colours
from rockburst.app.report.contents import Report
from rockburst.app.report.costs import cost_notes, costs
from rockburst.app.report.criteria import CriteriaTotals, criteria_totals
from rockburst.app.words import grade_words, percent
from rockburst.model.answer import GRADED
from rockburst.site.totals import DETAILED
from rockburst.tables.workbook_writer import WRAP, SheetWriter, workbook
from rockburst.tables.writers import exact_numbers
from rockburst.task.language import _

ALARM = WRAP | {"bold": True, "font_color": "#a31528"}


def write_workbook(report: Report, file: BinaryIO) -> None:
    """Write the rows, the summary, the reaches, the support, the criteria and the legend."""
    with workbook(file) as book:
        names = report.task.grade_names
        chips = {
            name: book.add_format({"bg_color": fill, "font_color": ink, "valign": "top"})
            for name, (fill, ink) in zip(names, colours(len(names)), strict=True)
        }
        _rows(book, report, chips)
        _summary(SheetWriter(book, _("Summary"), [14, 14, 14, 19, 19, 80]), report, chips)
        if len(report.answers) <= DETAILED:
            widths = [24, 10, 12, 12, 24, 44, 44, 36, 40, 30]
            _reaches(SheetWriter(book, _("Reaches"), widths), report, chips)
        if report.support:
            widths = [18, 28, *[20] * max(4, len(report.support.headers))]
            _support(SheetWriter(book, _("Support"), widths), report, chips)
        criteria = criteria_totals(report)
        if criteria:
            widths = [28, 16, *[16] * len(criteria.columns)]
            _criteria(SheetWriter(book, _("Criteria"), widths), report, criteria)
        _legend(SheetWriter(book, _("Legend"), [26, 110]), report, chips)


def _rows(book: Any, report: Report, chips: dict[str, Any]) -> None:
    """Write the sheet of the user's rows and their answers. `chips` colours each grade."""
    shares = list(report.task.probability_names)
    table = combined(report.table, report.answers.round(dict.fromkeys(shares, 3)))
    sample = table.head(200).astype(str).fillna("")
    widths = [max(cell_len(name) + 4, *map(cell_len, cells)) + 1 for name, cells in sample.items()]
    sheet = SheetWriter(book, "grades", [min(width, 40) for width in widths])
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


def _summary(sheet: SheetWriter, report: Report, chips: dict[str, Any]) -> None:
    """Write the summary sheet: the totals, the log's news, the model's record and limits."""
    summary, loaded, progress = report.summary, report.loaded, report.progress
    block = [f"{heading}: {text}" for heading, text in report.title_block.entries().items()]
    sheet.paragraphs(report.title, block, 16)
    sheet.texts([*map(_, loaded.warnings), *report.warnings], ALARM)
    for title, lines in report.left_out().items():
        sheet.paragraphs(title, lines)
    sheet.paragraphs(summary.title, [*summary.remarks(), legend.expected_meaning(report)])
    _grades(sheet, report, chips, None)
    if len(summary.totals.drives) > 1:
        for drive, name in enumerate(summary.totals.drives):
            sheet.paragraphs(name, [])
            _grades(sheet, report, chips, drive)
    if progress:
        for news in progress.faces:
            plans = map(summary.plan_text, news.reaches)
            sheet.paragraphs(news.title, [" ".join(news.sentences), *plans])
        changes = map(progress.change_text, progress.changes[:DETAILED])
        sheet.paragraphs(
            _("What the log changed"), [*progress.lines(), *progress.changed(), *changes]
        )
    title = _("The model: {name}").format(name=loaded.name)
    sheet.paragraphs(title, [legend.record(loaded, report.risk)])
    sheet.paragraphs(_("Limits of use"), legend.limits(report))
    sheet.paragraphs(_("How the files were read"), report.reading_in_words())


def _grades(sheet: SheetWriter, report: Report, chips: dict[str, Any], drive: int | None) -> None:
    """Write the amounts at each grade, for one drive or for all."""
    task, (planned, *expected) = report.task, report.summary.totals.of(drive)
    columns = [planned.round(3), *np.round(expected, 1)]
    sheet.header([_("Grade"), _("Plan for"), *_expected_headers(report), _("On site")])
    styles = [_amount_style(sheet, report)] * 4 + [sheet.book.add_format(WRAP)]
    for at, grade in reversed(list(enumerate(task.grades))):
        cells = [grade_words(task)[at], *(column[at] for column in columns), _(grade.meaning)]
        sheet.wrapped(cells, [chips[grade.name], *styles])


def _expected_headers(report: Report) -> list[str]:
    """Head the columns of an expected amount and of its interval's two ends."""
    ends = [_("{interval}, from"), _("{interval}, to")]
    return [_("Expected"), *(end.format(interval=report.summary.interval_title) for end in ends)]


def _support(sheet: SheetWriter, report: Report, chips: dict[str, Any]) -> None:
    """Write the quantities and the cost for each drive, and then the rates that they rest on."""
    support, task = report.support, report.task
    assert support
    sheet.paragraphs(_("Support and its cost"), cost_notes(report), 16)
    sheet.header([_("Drive"), _("Quantity"), _("By the plan"), *_expected_headers(report)])
    styles = [None, None, *[sheet.book.add_format(WRAP | {"num_format": "#,##0.0"})] * 4]
    left = sheet.book.add_format(WRAP)
    for cost in costs(report):
        amounts = np.round([cost.planned, cost.expected, cost.low, cost.high], 3)
        sheet.cells([cost.drive, cost.item, *amounts], styles)
    sheet.row += 1
    sheet.header([_("Plan for"), _("Support class"), *support.headers])
    for grade in reversed(range(len(task.grades))):
        cells = [grade_words(task)[grade], support.classes[grade], *support.per_metre[grade]]
        sheet.cells(cells, [chips[task.grade_names[grade]], *[left] * len(cells)])


def _amount_style(sheet: SheetWriter, report: Report) -> Any:
    """Make the cell format for an amount: whole metres, or rows with one decimal."""
    number_format = '#,##0" m"' if report.alignment.in_metres else "#,##0.0"
    return sheet.book.add_format(WRAP | {"num_format": number_format})


def _criteria(sheet: SheetWriter, report: Report, totals: CriteriaTotals) -> None:
    """Write the sheet of amounts at each grade, by the plan and by each empirical rule."""
    sheet.header([_("Graded by"), _("Drive"), *totals.columns], len(totals.lines))
    styles = [None, None, *[_amount_style(sheet, report)] * len(totals.columns)]
    for title, drive, amounts in totals.lines:
        sheet.cells([title, drive or _("Total"), *amounts.round(3)], styles)


def _reaches(sheet: SheetWriter, report: Report, chips: dict[str, Any]) -> None:
    """Write a row for each length of ground with one planned grade, with the reasons."""
    summary, names = report.summary, grade_words(report.task)
    headers = [_("Reach"), _("Metres") if report.alignment.in_metres else _("Rows")]
    headers += [_("Plan for"), _("Drive"), _("Chance"), _("Flags")]
    headers += [_("What each input adds, in points"), _("Nearest cases")]
    sheet.header([*headers, _("Next step"), _("Turning points")], len(summary.reaches))
    wrap = sheet.book.add_format(WRAP)
    parts = _("From {chance} for a typical case of the mildest grade: {parts}")
    for reach in summary.reaches:
        cells = [reach.name, round(reach.amount, 3), names[reach.plan]]
        cells += [report.alignment.drive_names[reach.drive], summary.chances(reach)]
        cells.append(_("; ").join(report.flags(reach)))
        why = report.reasons.get(reach)
        if why:
            cells += [
                parts.format(chance=percent(why.baseline), parts=_(", ").join(map(str, why.parts))),
                "\n".join(f"{case.authors}: {names[case.grade]}" for case in why.cases),
                why.next_step.text,
                "\n".join(why.turns),
            ]
        sheet.wrapped(cells, [wrap, wrap, chips[report.task.grade_names[reach.plan]], *[wrap] * 7])


def _legend(sheet: SheetWriter, report: Report, chips: dict[str, Any]) -> None:
    """Write the sheet that explains the grades, terms, columns and empirical criteria."""
    wrap = sheet.book.add_format(WRAP)
    sheet.header([_("Grade"), _("Meaning")])
    for grade, name in zip(report.task.grades, grade_words(report.task), strict=True):
        sheet.wrapped([name, _(grade.meaning)], [chips[grade.name], wrap])
    for title, meanings in [
        (_("Term"), legend.terms(report)),
        (_("Column"), legend.column_meanings(report)),
    ]:
        sheet.row += 1
        sheet.header([title, _("Meaning")])
        for name, meaning in meanings.items():
            sheet.wrapped([name, meaning], [wrap, wrap])
    notes = legend.criteria_notes(report)
    if notes:
        sheet.paragraphs(_("Criteria"), notes)
