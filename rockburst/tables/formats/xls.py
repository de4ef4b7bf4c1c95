"""Outline the sheets of an Excel 97 file with xlrd, which knows their formatting."""

import io
from pathlib import Path
from typing import Any

import xlrd

from rockburst.tables.formats.outline import Outline, Run, changes_meaning
from rockburst.tables.limits import Limits, TooLarge

_SUPERSCRIPT = 1


def xls_outlines(path: Path, limits: Limits) -> dict[str, Outline]:
    """Outline each sheet, by its name. A file that xlrd cannot read has no outlines."""
    # A cell takes 6 to 18 bytes, so the file's size tells of too many before any is parsed.
    limits.check(path, cells=path.stat().st_size // 18)
    try:
        book = xlrd.open_workbook(
            file_contents=path.read_bytes(),
            logfile=io.StringIO(),
            formatting_info=True,
            ragged_rows=True,
        )
        outlines = {sheet.name: _measured(sheet) for sheet in book.sheets()}
        for outline in outlines.values():
            outline.check(path, limits)
        for sheet in book.sheets():
            _add_formatting(outlines[sheet.name], book, sheet)
    except TooLarge:
        raise
    except Exception:  # xlrd fails in many ways. Calamine then reads the file, or says why not.
        return {}
    return outlines


def _measured(sheet: Any) -> Outline:
    """Count the filled rows and cells of an xlrd sheet, and find how far they reach."""
    outline = Outline()
    for row in range(sheet.nrows):
        filled = [column for column, value in enumerate(sheet.row_values(row)) if value != ""]
        if filled:
            outline.height, outline.width = row + 1, max(outline.width, filled[-1] + 1)
            outline.rows, outline.cells = outline.rows + 1, outline.cells + len(filled)
    return outline


def _add_formatting(outline: Outline, book: Any, sheet: Any) -> None:
    """Note a sheet's hidden rows, struck or raised text and number formats in its outline."""
    outline.hidden_rows = {row for row, about in sheet.rowinfo_map.items() if about.hidden}
    for row in range(sheet.nrows):
        filled = {at: value for at, value in enumerate(sheet.row_values(row)) if value != ""}
        for column, value in filled.items():
            style = book.xf_list[sheet.cell_xf_index(row, column)]
            if book.font_list[style.font_index].struck_out:
                outline.struck_rows.add(row)
            if isinstance(value, str):
                outline.repeated_text += len(value)
            elif changes_meaning(book.format_map[style.format_key].format_str or ""):
                outline.formats[row, column] = book.format_map[style.format_key].format_str
    for cell, starts in sheet.rich_text_runlist_map.items():
        outline.add_runs(cell, _runs(book, sheet.cell_value(*cell), starts))


def _runs(book: Any, text: str, starts: list[tuple[int, int]]) -> list[Run]:
    """Cut a text into runs. `starts` has the offset at which each font begins, and the font."""
    offsets = [*(offset for offset, _font in starts), len(text)]
    runs = [Run(text[: offsets[0]])]
    for (start, number), end in zip(starts, offsets[1:], strict=True):
        font = book.font_list[number]
        runs.append(Run(text[start:end], font.escapement == _SUPERSCRIPT, bool(font.struck_out)))
    return runs
