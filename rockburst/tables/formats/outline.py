"""What calamine does not tell about a sheet: its size before it is loaded, and its formatting."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from rockburst.tables.chainage import station
from rockburst.tables.limits import Limits
from rockburst.task.spelling import key
from rockburst.task.units import BY_KEY

Cell = tuple[int, int]
"""A row and a column, counted from 0."""
SPARE_CELLS = 2_000_000
SPARE_TEXT = 50_000_000
"""How many empty cells, and how many bytes of repeated text, may be loaded."""

_LITERAL = re.compile(r'"([^"]*)"|\\(.)')
_STATION = re.compile(r"([A-Za-z]*K)[#0]+\+000(?:\.[#0]+)?")


@dataclass
class Outline:
    """The size and the formatting of one sheet. Rows and columns are counted from 0.

    Attributes:
        height, width: Those of the rectangle from A1 to the furthest cell that has a value.
        rows, cells: How many have a value.
        repeated_text: At most how many bytes are stored once, and copied to cells on loading.
        merged: The first and last cell of each merged range, or None if calamine is to find them.
        hidden_rows: The rows that a spreadsheet does not show.
        struck_rows: The rows in which some text is struck out.
        texts: What to read in place of a cell's value: a formula that has none, or a number with
            a footnote mark.
        formats: The number format of each cell whose format changes what its number means.
        has_formatting: False if the formatting could not be read.
    """

    height: int = 0
    width: int = 0
    rows: int = 0
    cells: int = 0
    repeated_text: int = 0
    merged: list[tuple[Cell, Cell]] | None = None
    hidden_rows: set[int] = field(default_factory=set)
    struck_rows: set[int] = field(default_factory=set)
    texts: dict[Cell, str] = field(default_factory=dict)
    formats: dict[Cell, str] = field(default_factory=dict)
    has_formatting: bool = True

    def check(self, path: Path, limits: Limits) -> None:
        """Raise `TooLarge` if what has been found so far is over a limit."""
        cells = max(self.cells, self.rows * self.width)
        limits.check(path, rows=self.rows, columns=self.width, cells=cells)

    def add_runs(self, cell: Cell, runs: Iterable[Run]) -> None:
        """Note a cell whose text has parts in different fonts."""
        runs = [run for run in runs if run.text]
        if any(run.struck and run.text.strip() for run in runs):
            self.struck_rows.add(cell[0])
        # A plain digit would join the number before it: 62¹ would be 621.
        beside_number = any(re.search(r"\d", run.text) for run in runs if not run.raised)
        if beside_number and any(run.raised for run in runs):
            self.texts[cell] = "".join(f"^{run.text}" if run.raised else run.text for run in runs)


@dataclass(frozen=True)
class Run:
    """A part of a cell's text that has one font."""

    text: str
    raised: bool = False
    struck: bool = False


def is_wasteful(outlines: Iterable[Outline]) -> bool:
    """Tell whether calamine would need far more memory for these sheets than their contents do.

    It holds every cell of a sheet's rectangle, and a copy of each cell's text.
    """
    empty_cells = repeated_text = 0
    for outline in outlines:
        empty_cells += outline.height * outline.width - 4 * outline.cells
        repeated_text += outline.repeated_text - 200 * outline.cells
    return empty_cells > SPARE_CELLS or repeated_text > SPARE_TEXT


@lru_cache(maxsize=1_000)
def changes_meaning(number_format: str) -> bool:
    """Tell whether a number format shows a unit, a percentage or a station."""
    return formatted(1.0, number_format) != "1"


def formatted(value: float, number_format: str) -> str:
    """Write a number with the unit, percent sign or station that its format shows, unrounded.

    >>> formatted(1.25, '0.0" km"'), formatted(0.48, "0%"), formatted(1020, '"YK"0"+"000')
    ('1.25 km', '48%', 'YK1+020')
    """
    line, factor, suffix = _parsed(number_format)
    if line and value >= 0:
        return station(line, value)
    return f"{value * factor:.15g}{suffix}"


@lru_cache(maxsize=1_000)
def _parsed(number_format: str) -> tuple[str, float, str]:
    """The letters of a station, the factor by which the number is shown, and what follows it."""
    section = re.sub(r"\[[^\]]*\]|[_*].", "", number_format.split(";")[0])
    literal = "".join(quoted + escaped for quoted, escaped in _LITERAL.findall(section)).strip()
    codes = _LITERAL.sub("", section).strip()
    as_station = _STATION.fullmatch(re.sub(r'["\\ ]', "", section))
    if as_station:
        return as_station[1], 1, ""
    if "%" in codes + literal:
        return "", 100 if "%" in codes else 1, "%"
    if key(literal) in BY_KEY and re.search("[0#?]|General", codes):
        thousands = len(codes) - len(codes.rstrip(","))  # Each last comma divides by a thousand.
        return "", 1000**-thousands, f" {literal}"
    return "", 1, ""
