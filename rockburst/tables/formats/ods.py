"""Outline the sheets of an OpenDocument spreadsheet from its XML."""

import re
from collections.abc import Mapping
from dataclasses import replace
from itertools import product
from xml.etree.ElementTree import Element, iterparse

from rockburst.tables.formats.archive import Archive
from rockburst.tables.formats.outline import Outline, Run, changes_meaning

_OFFICE, _STYLE, _TABLE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("office", "style", "table", "text")
)
_PLAIN = Run("")
_BLOCK = 1 << 22


def ods_outlines(archive: Archive) -> dict[str, Outline]:
    """Outline each sheet, by its name. The limits hold for all together, as all are loaded."""
    _count_cells(archive)
    outlines, fonts = {}, {}
    outline, row = Outline(merged=[]), 0
    column_styles: list[str] = []
    with archive.open("content.xml") as file:
        for _event, element in iterparse(file):
            if element.tag == f"{_STYLE}style":
                fonts[element.get(f"{_STYLE}name", "")] = _font(element)
            elif element.tag == f"{_TABLE}table-column":
                room = archive.limits.columns - len(column_styles)
                repeats = min(_count(element, "columns-repeated"), room)
                column_styles += [element.get(f"{_TABLE}default-cell-style-name", "")] * repeats
            elif element.tag == f"{_TABLE}table-row":
                rows = range(row, row + _count(element, "rows-repeated"))
                _add_rows(archive, outline, rows, element, fonts, column_styles)
                row = rows.stop
                element.clear()
            elif element.tag == f"{_TABLE}table":
                outlines[element.get(f"{_TABLE}name", "")] = outline
                outline, row, column_styles = Outline(merged=[]), 0, []
    return outlines


def _count_cells(archive: Archive) -> None:
    """Refuse too many rows or cells by a search, which is far quicker than parsing them."""
    rows = cells = 0
    with archive.open("content.xml") as file:
        while block := file.read(_BLOCK):
            cells += block.count(b"office:value-type")
            rows += sum(b"office:value-type" in row for row in block.split(b"table-row>"))
            archive.limits.check(archive.path, rows=rows, cells=cells)


def _add_rows(
    archive: Archive,
    outline: Outline,
    rows: range,
    element: Element,
    fonts: Mapping[str, Run],
    column_styles: list[str],
) -> None:
    """Add one row of the XML, which stands for several equal rows of the sheet."""
    filled, column = [], 0
    for cell in element:
        columns = range(column, column + _count(cell, "columns-repeated"))
        if len(cell) or cell.get(f"{_OFFICE}value-type"):
            filled.append((columns, cell))
        column = columns.stop
    if not filled:
        return
    outline.height, outline.width = rows.stop, max(outline.width, filled[-1][0].stop)
    outline.rows += len(rows)
    outline.cells += len(rows) * sum(len(columns) for columns, _cell in filled)
    outline.check(archive.path, archive.limits)
    if element.get(f"{_TABLE}visibility") in ("collapse", "filter"):
        outline.hidden_rows.update(rows)
    for columns, cell in filled:
        style = cell.get(f"{_TABLE}style-name") or "".join(column_styles[columns.start :][:1])
        runs = _runs(cell, fonts.get(style, _PLAIN), fonts)
        text = "".join(run.text for run in runs)
        outline.repeated_text += len(text) * len(rows) * len(columns)
        number_format = _number_format(cell, text)
        if number_format or any(run.raised or run.struck for run in runs):
            for position in product(rows, columns):
                outline.add_runs(position, runs)
                if number_format:
                    outline.formats[position] = number_format
        height, width = _count(cell, "rows-spanned"), _count(cell, "columns-spanned")
        if height * width > 1 and outline.merged is not None:
            last = rows.start + height - 1, columns.start + width - 1
            outline.merged.append(((rows.start, columns.start), last))


def _count(element: Element, what: str) -> int:
    """Read how many rows or columns an XML element repeats or spans. By default it is 1."""
    return int(element.get(f"{_TABLE}number-{what}", 1))


def _font(style: Element) -> Run:
    """Whether a style raises or strikes out its text, as a run with no text."""
    properties = style.find(f"{_STYLE}text-properties")
    if properties is None:
        return _PLAIN
    raised = re.match(r"super|[1-9]", properties.get(f"{_STYLE}text-position", "")) is not None
    return Run("", raised, properties.get(f"{_STYLE}text-line-through-style", "none") != "none")


def _runs(cell: Element, font: Run, fonts: Mapping[str, Run]) -> list[Run]:
    """Split a cell's text into parts that each have one font: raised, struck or plain."""
    runs = []
    for paragraph in cell.findall(f"{_TEXT}p"):
        runs.append(Run(paragraph.text or "", font.raised, font.struck))
        for span in paragraph:
            own = fonts.get(span.get(f"{_TEXT}style-name", ""), font)
            runs.append(replace(own, text="".join(span.itertext())))
            runs.append(replace(font, text=span.tail or ""))
    return runs


def _number_format(cell: Element, text: str) -> str:
    """Excel's format for a number that is shown as this text, or "" if it is shown plainly."""
    kind = cell.get(f"{_OFFICE}value-type")
    if kind == "percentage":
        return "0%"
    if kind != "float":
        return ""
    station = re.match(r"([A-Za-z]*K)\d+\+", text)
    code = f'"{station[1]}"0+000' if station else f'0"{text.lstrip("+-0123456789.,\xa0 ")}"'
    return code if changes_meaning(code) else ""
