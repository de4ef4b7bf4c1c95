"""Outline the sheets of an .xlsx file from their XML.

openpyxl tells of hidden rows and of fonts within a cell only once it has loaded the whole workbook,
which is the work that the limits are there to prevent.
"""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import pairwise
from xml.etree.ElementTree import Element, fromstring, iterparse

from rockburst.tables.formats.archive import Archive
from rockburst.tables.formats.outline import Cell, Outline, Run, changes_meaning, is_wasteful

_FILLED_CELL = re.compile(
    rb"""<(?:\w+:)?c(?=[\s>])(?:[^<>]*?\sr=["']([A-Z]+)(\d+))?[^<>]*(?<!/)>(?!</)"""
)
_ANY_CELL = re.compile(rb"<(?:\w+:)?c[\s>/]")
_ROW_NUMBER = re.compile(rb"""row\s[^<>]*?\br=["'](\d+)""")
_FORMULA_WITH_NO_VALUE = re.compile(
    rb"(?:</(?:\w+:)?f>|<(?:\w+:)?f\b[^<>]*/>)(?!\s*<(?:\w+:)?v>[^<])"
)
_MARKS = (b"superscript", b"strike")
_PERCENT_FORMATS = {"9": "0%", "10": "0%"}
_BLOCK = 1 << 20


class XlsxOutlines:
    """Outlines each sheet of one file when it is asked for."""

    def __init__(self, archive: Archive) -> None:
        self.archive = archive
        self.links = archive.links(archive.workbook)
        self.parts = {
            sheet.get("name", ""): self.links.get(value, "")
            for sheet in fromstring(archive.read(archive.workbook)).iterfind(".//{*}sheet")
            for attribute, value in sheet.items()
            if attribute.endswith("}id")
        }

    def __call__(self, name: str) -> Outline:
        """Measure a sheet, and parse it only if a quick search finds formatting that matters."""
        outline, shared_cells, marked = Outline(), 0, False
        for block in self._blocks(self.parts[name]):
            _measure(outline, block)
            outline.check(self.archive.path, self.archive.limits)
            shared_cells += block.count(b'"s"') + block.count(b"'s'")
            marked = marked or _has_marks(block)
        outline.repeated_text = shared_cells * self._longest_shared_text
        if marked or self._shared_runs or self._styles or is_wasteful([outline]):
            self._add_formatting(outline, self.parts[name])
        return outline

    def _blocks(self, part: str) -> Iterator[bytes]:
        """A sheet's XML in blocks of whole rows."""
        with self.archive.open(part) as file:
            rest = b""
            while more := file.read(max(_BLOCK, len(rest))):
                rest += more
                cut = max(rest.rfind(b"<row"), rest.rfind(b":row"), 0)
                yield rest[:cut]
                rest = rest[cut:]
                if len(rest) > _BLOCK:  # Do not wait for the end of a row that is too wide.
                    cells = len(_FILLED_CELL.findall(rest))
                    self.archive.limits.check(self.archive.path, columns=cells)
            yield rest

    @cached_property
    def _shared_texts(self) -> bytes:
        """The XML of the workbook's table of shared strings, or no bytes if it has none."""
        part = self.links.get("sharedStrings", "")
        return self.archive.read(part) if part in self.archive else b""

    @cached_property
    def _longest_shared_text(self) -> int:
        """The size of the longest shared string, in bytes of XML."""
        ends = (found.end() for found in re.finditer(b"si>", self._shared_texts))
        return max((end - start for start, end in pairwise(ends)), default=0)

    @cached_property
    def _shared_runs(self) -> dict[str, list[Run]]:
        """The shared texts that have a raised or struck part, by their number."""
        if not any(mark in self._shared_texts for mark in _MARKS):
            return {}
        texts = enumerate(map(_runs, fromstring(self._shared_texts).iterfind("{*}si")))
        return {str(at): runs for at, runs in texts if any(r.raised or r.struck for r in runs)}

    @cached_property
    def _styles(self) -> dict[str, tuple[str, bool]]:
        """For each style that matters, by its number: its number format, and if it is struck."""
        part = self.links.get("styles", "")
        if part not in self.archive:
            return {}
        root = fromstring(self.archive.read(part))
        formats = _PERCENT_FORMATS | {
            each.get("numFmtId", ""): each.get("formatCode", "")
            for each in root.iterfind("{*}numFmts/{*}numFmt")
        }
        fonts = enumerate(root.iterfind("{*}fonts/{*}font"))
        struck_fonts = {str(number) for number, font in fonts if _is_struck(font)}
        styles = {}
        for number, style in enumerate(root.iterfind("{*}cellXfs/{*}xf")):
            code = formats.get(style.get("numFmtId", ""), "")
            struck = style.get("fontId") in struck_fonts
            if struck or changes_meaning(code):
                styles[str(number)] = code, struck
        return styles

    def _add_formatting(self, outline: Outline, part: str) -> None:
        """Parse a sheet, and note its hidden rows, merges and cell formats in the outline."""
        outline.merged, row = [], -1
        with self.archive.open(part) as file:
            for _event, element in iterparse(file):
                if element.tag.endswith("}row"):
                    row, column = int(element.get("r", row + 2)) - 1, -1
                    if element.get("hidden") in ("1", "true"):
                        outline.hidden_rows.add(row)
                    for cell in element:
                        column = _position(cell.attrib["r"])[1] if cell.get("r") else column + 1
                        if len(cell):
                            self._add_cell(outline, (row, column), cell)
                    element.clear()
                elif element.tag.endswith("}mergeCell"):
                    first, _colon, last = element.get("ref", "A1").partition(":")
                    outline.merged.append((_position(first), _position(last or first)))

    def _add_cell(self, outline: Outline, position: Cell, cell: Element) -> None:
        """Note a cell's number format, struck or raised text, or formula with no value."""
        number_format, struck = self._styles.get(cell.get("s", ""), ("", False))
        if struck:
            outline.struck_rows.add(position[0])
        if changes_meaning(number_format):
            outline.formats[position] = number_format
        parts = {child.tag.rpartition("}")[2]: child for child in cell}
        value = parts["v"].text or "" if "v" in parts else None
        if "is" in parts:
            outline.add_runs(position, _runs(parts["is"]))
        elif cell.get("t") == "s" and value in self._shared_runs:
            outline.add_runs(position, self._shared_runs[value])
        # A formula whose result is an empty text has been calculated.
        elif "f" in parts and (value is None or (not value and cell.get("t") != "str")):
            outline.texts[position] = f"={parts['f'].text or ''}"


def _measure(outline: Outline, block: bytes) -> None:
    """Add the cells in a block of rows to the size of the sheet."""
    references = _FILLED_CELL.findall(block)
    if not references:
        return
    columns, rows = map(set, zip(*references, strict=True))
    width = max(_column(letters.decode()) + 1 for letters in columns)
    height, count = max(int(number or 0) for number in rows), len(rows)
    if b"" in rows:  # A cell with no reference follows the one before it.
        lengths = [len(_ANY_CELL.findall(row)) for row in block.split(b"row>")]
        width, count = width + max(lengths), sum(map(bool, lengths))
        numbered = map(int, _ROW_NUMBER.findall(block))
        height = max(height, outline.height, *numbered) + block.count(b"row")  # or fewer
    outline.width, outline.height = max(outline.width, width), max(outline.height, height)
    outline.rows += count
    outline.cells += len(references)


def _has_marks(block: bytes) -> bool:
    """Tell whether XML may hold hidden rows, marked text, or formulas with no value."""
    if any(mark in block for mark in (*_MARKS, b'hidden="1', b'hidden="t', b"hidden='")):
        return True
    has_formulas = b"<f" in block or b":f" in block
    return has_formulas and _FORMULA_WITH_NO_VALUE.search(block) is not None


def _runs(text: Element) -> list[Run]:
    """Split a cell's text into parts that each have one font: raised, struck or plain."""
    runs = [Run(text.findtext("{*}t") or "")]
    for run in text.iterfind("{*}r"):
        raised = run.find("{*}rPr/{*}vertAlign[@val='superscript']") is not None
        runs.append(Run(run.findtext("{*}t") or "", raised, _is_struck(run)))
    return runs


def _is_struck(font: Element) -> bool:
    """Tell whether the XML of a font, or of a piece of text, strikes the text out."""
    strike = font.find(".//{*}strike")
    return strike is not None and strike.get("val") not in ("0", "false")


def _position(reference: str) -> Cell:
    """Convert a cell's reference, such as B3, to its row and column counted from 0."""
    letters = reference.rstrip("0123456789")
    return int(reference[len(letters) :] or 1) - 1, _column(letters)


@lru_cache(maxsize=20_000)
def _column(letters: str) -> int:
    """Convert a column's letters, such as AB, to its position counted from 0."""
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(letters[::-1])) - 1
