"""What must be known about a sheet of an .xlsx file before it is loaded, read from its XML."""

import html
import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.etree import ElementTree
from zipfile import ZipFile

Cell = tuple[int, int]
"""A row and a column, counted from 0."""

_COLUMN = re.compile(rb"""\sr=["']([A-Z]+)""")
_ROW = re.compile(rb"""\sr=["'][A-Z]*(\d+)["'][^<>]*>(?=\s*<(?:\w+:)?c\b)""")
_MERGED = re.compile(rb"""mergeCell\s+ref=["']([A-Z]+\d+):([A-Z]+\d+)""")
_UNCALCULATED = re.compile(
    rb"<(?:\w+:)?c\s([^<>]*)>\s*<(?:\w+:)?f\b[^<>]*?(?:/>|>([^<]*)</(?:\w+:)?f>)\s*"
    rb"(<(?:\w+:)?v\s*/>|<(?:\w+:)?v>\s*</(?:\w+:)?v>)?\s*</(?:\w+:)?c>"
)


@dataclass
class Outline:
    area: int = 0
    """The cells in the rectangle from A1 to the furthest one."""
    cells: int = 0
    shared_cells: int = 0
    """The cells whose text is stored once for the whole workbook."""
    uncalculated: dict[Cell, str] = field(default_factory=dict)
    """The formulas that have no stored value."""
    merged: list[tuple[Cell, Cell]] = field(default_factory=list)


def _sheet_files(archive: ZipFile) -> dict[str, str]:
    """Each sheet's file within the archive, by the sheet's name."""
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): posixpath.join("/xl", link.get("Target", "")) for link in links}
    return {
        sheet.get("name", ""): posixpath.normpath(targets[value]).lstrip("/")
        for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
        for attribute, value in sheet.items()
        if attribute.endswith("}id")
    }


def longest_shared_text(archive: ZipFile) -> int:
    """In bytes, with its markup."""
    files = [name for name in archive.namelist() if name.lower().endswith("sharedstrings.xml")]
    chunks = (chunk for name in files for chunk in _chunks(archive, name, b"si>"))
    return max((max(map(len, chunk.split(b"si>"))) for chunk in chunks), default=0)


def outline(archive: ZipFile, sheet: str) -> Outline:
    found, height, width = Outline(), 0, 0
    for chunk in _chunks(archive, _sheet_files(archive)[sheet], b"row>"):
        columns = _COLUMN.findall(chunk)
        width = max([width, *(_column(letters) + 1 for letters in set(columns))])
        height = max([height, *map(int, _ROW.findall(chunk))])
        found.cells += len(columns)
        found.shared_cells += chunk.count(b'"s"') + chunk.count(b"'s'")
        if b"mergeCell" in chunk:
            found.merged += [(_cell(first), _cell(last)) for first, last in _MERGED.findall(chunk)]
        if b"<f" in chunk or b":f" in chunk:
            for attributes, formula, value in _UNCALCULATED.findall(chunk):
                place = re.search(rb"""\br=["']([A-Z]+\d+)""", attributes)
                # A formula whose result is an empty text has been calculated.
                if place and not (value and re.search(rb"""\bt=["']str""", attributes)):
                    text = html.unescape(formula.decode(errors="replace"))
                    found.uncalculated[_cell(place[1])] = f"={text}"
    found.area = height * width
    return found


def _chunks(archive: ZipFile, name: str, ending: bytes) -> Iterator[bytes]:
    """A file in parts of a few megabytes, none of which ends within an element of interest."""
    with archive.open(name) as file:
        rest = b""
        while more := file.read(max(1 << 22, len(rest))):
            whole, found, rest = (rest + more).rpartition(ending)
            yield whole + found
        yield rest


def _cell(reference: bytes) -> Cell:
    letters = reference.rstrip(b"0123456789")
    return int(reference[len(letters) :]) - 1, _column(letters)


def _column(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters[::-1])) - 1
