"""Names for places along a tunnel, in the notation of the user's own file."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from rockburst.app.words import capital
from rockburst.site.reaches import Alignment
from rockburst.tables.table import Table
from rockburst.task.remarks import row_list
from rockburst.task.text import LISTED

_STATION = re.compile(r"([A-Za-z]*) ?(\d+) ?\+ ?(\d+)")


@dataclass(frozen=True, eq=False)
class Places:
    table: Table

    @cached_property
    def alignment(self) -> Alignment:
        return Alignment.of(self.table.spans)

    @cached_property
    def labels(self) -> np.ndarray:
        return self.table.labels.to_numpy(object)

    def row(self, position: int) -> str:
        """Such as "row 7 (K1+200)"."""
        label = self.labels[position][:40]
        return f"row {self.table.rows[position]}" + f" ({label})" * bool(label)

    def by_remark(self, remarks: np.ndarray) -> list[str]:
        """A line for each of the first remarks, with the rows that have it."""
        marked = np.flatnonzero(remarks != "")
        kinds, texts = pd.factorize(remarks[marked])
        lines = []
        for kind, text in enumerate(texts[:LISTED]):
            at = marked[kinds == kind]
            rows = self.row(at[0]) if len(at) == 1 else row_list(self.table.rows[at])
            lines.append(f"{rows}: {text}")
        more = np.count_nonzero(kinds >= LISTED)
        return lines + [f"and {more:,} more, each marked in the table of rows"] * bool(more)

    def reach(self, positions: np.ndarray) -> str:
        first, last = positions[0], positions[-1]
        start, end = self.alignment.spans[first, 0], self.alignment.spans[last, 1]
        if self.alignment.by_chainage and not np.isnan(start):
            return self.span(start, end, first)
        if first == last:
            return capital(self.row(first))
        return f"Rows {self.table.rows[first]} – {self.table.rows[last]}"

    def span(self, start: float, end: float, like: int | None = None) -> str:
        return " – ".join(dict.fromkeys([self.chainage(start, like), self.chainage(end, like)]))

    def chainage(self, metres: float, like: int | None = None) -> str:
        """As the row at position `like`, or the first that has a place, writes its own."""
        like = self._first if like is None else like
        if metres >= 0 and (station := _STATION.search(self.labels[like])):
            line, whole, part = station.groups()
            for digits in (3, 2):
                # Stations that do not give the row's own metres are in another unit, such as feet.
                if int(whole) * 10**digits + int(part) in np.floor(self.alignment.spans[like]):
                    whole, part = divmod(round(metres, 2), 10**digits)
                    return f"{line}{whole:.0f}+{_trimmed(f'{part:0{digits + 3}.2f}')}"
        return f"{_trimmed(f'{metres:,.2f}')} m"

    @cached_property
    def _first(self) -> int:
        return int(np.isnan(self.alignment.spans[:, 0]).argmin())


def _trimmed(decimals: str) -> str:
    return decimals.rstrip("0").rstrip(".")
