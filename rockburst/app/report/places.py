"""Names for rows and for places along a drive, in the notation of the user's own file."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from rockburst.app.words import capital
from rockburst.site.reaches import Alignment, Pieces
from rockburst.tables.chainage import station
from rockburst.tables.table import Table
from rockburst.task.language import _
from rockburst.task.remarks import row_list
from rockburst.task.text import LISTED

_STATION = re.compile(r"([^\W\d]*(?:\d[Kk])?) ?(\d+) ?\+ ?(\d+)")
MAX_LABELS, LABEL_WIDTH = 4, 60


@dataclass(frozen=True, eq=False)
class Places:
    """The names of one table's rows and chainages."""

    table: Table
    alignment: Alignment

    @cached_property
    def label_headers(self) -> list[str]:
        """The columns that name a row: its chainage, or else its place and its other labels."""
        headers = self.table.headers
        if "chainage" in headers:
            return [headers[name] for name in ("chainage", "chainage_to") if name in headers]
        # Of the columns that are not used, one of numbers is a label only if it comes first.
        worded = [
            header
            for position, header in enumerate(self.table.unused)
            if position == 0 or self.table.cells[header].head(100).str.contains(r"[^\d\s.,-]").any()
        ]
        named = {headers.get("place"), *worded}
        return [header for header in self.table.cells if header in named][:MAX_LABELS]

    def label(self, position: int) -> str:
        """Name a row by its own cells, without its drive. It is "" if the table has no labels."""
        separator = "–" if "chainage" in self.table.headers else ", "
        return separator.join(filter(None, self._label_cells[position]))[:LABEL_WIDTH]

    def row(self, position: int) -> str:
        """Name a row in a sentence, such as "row 7 (Left K1+200)"."""
        label = self.with_drive(self.alignment.drives[position], self.label(position))
        name = _("row {number} ({label})") if label else _("row {number}")
        return name.format(number=self.table.rows[position], label=label)

    def by_remark(self, remarks: np.ndarray) -> list[str]:
        """Write a line for each of the first remarks, with the rows that have it."""
        marked = np.flatnonzero(remarks != "")
        kinds, texts = pd.factorize(remarks[marked])
        lines = []
        for kind, text in enumerate(texts[:LISTED]):
            own = marked[kinds == kind]
            rows = self.row(own[0]) if len(own) == 1 else row_list(self.table.rows[own])
            lines.append(f"{rows}: {text}")
        more = np.count_nonzero(kinds >= LISTED)
        if more:
            lines.append(_("and {count:,} more").format(count=more))
        return lines

    def reach(self, pieces: Pieces) -> str:
        """Name a run of neighbouring pieces, without their drive."""
        start, end, row = pieces.spans[0, 0], pieces.spans[-1, 1], int(pieces.rows[0])
        if np.isnan(start):
            return self.label(row) or capital(_("row {number}").format(number=self.table.rows[row]))
        return self.span(self.alignment.drives[row], start, end)

    def span(self, drive: int, start: float, end: float) -> str:
        """Write the ends of a stretch of a drive, or its one station."""
        return " – ".join(dict.fromkeys([self.chainage(drive, start), self.chainage(drive, end)]))

    def chainage(self, drive: int, metres: float) -> str:
        """Write a chainage as the table's first row on that drive writes its own."""
        if metres < 0 or drive not in self._notations:
            return _("{metres} m").format(metres=f"{metres:,.2f}".rstrip("0").rstrip("."))
        prefix, digits = self._notations[drive]
        return station(prefix, round(metres, 2), digits)

    def with_drive(self, drive: int, name: str) -> str:
        """Put a drive's name before that of a place, unless it starts with it, as ZK1+000 does."""
        own = self.alignment.drive_names[drive]
        return name if re.match(rf"{re.escape(own)} ?\d", name) else f"{own} {name}".strip()

    @cached_property
    def _label_cells(self) -> np.ndarray:
        """(rows, label columns): the cells that name each row, such as its chainages."""
        return self.table.cells[self.label_headers].to_numpy(object)

    @cached_property
    def _notations(self) -> dict[int, tuple[str, int]]:
        """For each drive that is written in stations: its prefix, and the digits after the +."""
        placed = np.flatnonzero(self.table.locations.has_chainage)
        notations: dict[int, tuple[str, int]] = {}
        drives, firsts = np.unique(self.alignment.drives[placed], return_index=True)
        for drive, row in zip(drives.tolist(), placed[firsts].tolist(), strict=True):
            written = _STATION.search(self.label(row))
            if written is None:
                continue
            prefix, whole, part = written.groups()
            for digits in (3, 2):
                # Stations that do not give the row's own metres are in another unit, such as feet.
                if int(whole) * 10**digits + int(part) in self.table.spans[row] // 1:
                    notations.setdefault(drive, (prefix, digits))
        return notations
