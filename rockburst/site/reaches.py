"""Where rows lie along a tunnel, and the reaches that neighbours with one grade make up."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np


@dataclass(frozen=True, eq=False)
class Alignment:
    """The places of a table's rows.

    Attributes:
        spans: Where each row starts and ends, as (rows, 2). They are equal for a single station,
            and NaN for a row that has no place.
        by_chainage: Whether those are metres along the tunnel, and not positions in the file.
    """

    spans: np.ndarray
    by_chainage: bool

    @classmethod
    def of(cls, spans: np.ndarray) -> Self:
        """By chainage if at least half of the rows have one, and otherwise in file order."""
        if 2 * np.isnan(spans[:, 0]).sum() <= len(spans):
            return cls(spans, by_chainage=True)
        return cls(np.arange(len(spans), dtype=float).repeat(2).reshape(-1, 2), by_chainage=False)

    @cached_property
    def lengths(self) -> np.ndarray:
        """Each row's metres, or 0 if it has no span."""
        return np.nan_to_num(np.diff(self.spans)[:, 0]).round(6)

    @cached_property
    def in_metres(self) -> bool:
        return bool(2 * np.count_nonzero(self.lengths) >= len(self.spans))

    @cached_property
    def weights(self) -> np.ndarray:
        """What each row adds to a total: its metres, or 1 where rows are counted."""
        return self.lengths if self.in_metres else np.ones(len(self.spans))

    @cached_property
    def extents(self) -> np.ndarray:
        """The ground that each row stands for.

        Among stations, each reaches halfway to the next, but no further than the usual spacing,
        so that a long way with no data stays a gap.
        """
        if self.in_metres:
            return self.spans
        start, end = self.spans.T
        places = np.unique(self.spans[~np.isnan(start)])
        steps = np.diff(places)
        usual = np.quantile(steps, 0.5, method="lower") if len(steps) else 1.0
        halves = np.r_[usual / 2, np.minimum(steps / 2, usual), usual / 2, np.nan]
        at, station = np.searchsorted(places, start).clip(max=len(places) - 1), start == end
        return np.c_[start - station * halves[at], end + station * halves[at + 1]]

    def reaches(self, grades: np.ndarray) -> list[np.ndarray]:
        """The positions of each run of rows that touch and have one grade, in chainage order.

        A gap ends a reach. Rows that overlap, as those of twin tubes do, go to different reaches.
        A row whose grade is negative is in none.
        """
        found: list[list[int]] = []
        ending: dict[tuple[float, int], list[list[int]]] = {}
        extents, order = self.extents.round(3).tolist(), np.argsort(self.spans[:, 0], kind="stable")
        for row in order[grades[order] >= 0].tolist():
            (start, end), grade = extents[row], int(grades[row])
            if before := ending.get((start, grade)):
                reach = before.pop(0)
            else:
                found.append(reach := [])
            reach.append(row)
            if end > start:
                ending.setdefault((end, grade), []).append(reach)
        return [np.array(reach) for reach in found]

    def cover(self) -> tuple[np.ndarray, np.ndarray]:
        """The tunnel cut at every row's ends, as (pieces, 2), and how many rows hold each piece."""
        start, end = np.sort(self.spans[self.lengths > 0].round(3), axis=0).T
        cuts = np.unique(np.r_[start, end])
        depth = np.searchsorted(start, cuts, "right") - np.searchsorted(end, cuts, "right")
        return np.c_[cuts[:-1], cuts[1:]], depth[:-1]
