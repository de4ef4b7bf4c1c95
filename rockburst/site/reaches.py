"""Where a table's rows lie along their drives, and the reaches that neighbours make up."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from rockburst.site import line
from rockburst.tables.stretches import Locations
from rockburst.task.language import _
from rockburst.task.remarks import no_remarks


@dataclass(frozen=True, eq=False)
class Pieces:
    """Parts of a table's rows, in order along each drive. A row may have several, or none.

    Attributes:
        rows: The position in the table of each piece's row.
        extents: The interval of the `line` that each piece stands for. It is empty for a place
            with no chainage.
        spans: (pieces, 2): its chainages in metres, or NaN.
        amounts: What it adds to a total: its metres, or 1 where rows are counted.
    """

    rows: np.ndarray
    extents: np.ndarray
    spans: np.ndarray
    amounts: np.ndarray

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, chosen: np.ndarray) -> Self:
        parts = (self.rows, self.extents, self.spans, self.amounts)
        return type(self)(*(part[chosen] for part in parts))

    @property
    def drives(self) -> np.ndarray:
        """The number of each piece's drive."""
        return line.drive_of(self.extents[:, 0])

    def reaches(self, grades: np.ndarray) -> list[np.ndarray]:
        """Group the pieces that touch and have one grade, and return each group's positions.

        A gap or another drive ends a reach. A place with no chainage has no neighbours.

        Args:
            grades: The grade of each piece.
        """
        placed = line.metres(self.extents) > 0
        touching = (self.extents[1:, 0] == self.extents[:-1, 1]) & placed[1:] & placed[:-1]
        starts = np.flatnonzero(~touching | (np.diff(grades) != 0)) + 1
        return np.split(np.arange(len(self)), starts) if len(self) else []


@dataclass(frozen=True, eq=False)
class Alignment:
    """The drives of a table, and the ground that each of its rows stands for."""

    locations: Locations

    @cached_property
    def drives(self) -> np.ndarray:
        """The number of each row's drive, in the order in which the drives first appear."""
        return pd.factorize(self.locations.drives)[0]

    @cached_property
    def drive_names(self) -> list[str]:
        """The name of each drive. A table that names none has one drive, called ""."""
        return pd.unique(self.locations.drives).tolist()

    @cached_property
    def by_chainage(self) -> bool:
        """Whether at least half of the rows have a chainage."""
        return bool(2 * self.locations.has_chainage.sum() >= len(self.locations))

    @cached_property
    def in_metres(self) -> bool:
        """Whether at least half of the rows have a length. If not, totals count rows."""
        return bool(2 * np.count_nonzero(self.locations.lengths) >= len(self.locations))

    @cached_property
    def intervals(self) -> np.ndarray:
        """Each row's own span or station, on the `line`."""
        return line.on_line(self.drives, self.locations.spans)

    @cached_property
    def has_span(self) -> np.ndarray:
        """Which rows have two different chainages."""
        return self.locations.spans[:, 1] > self.locations.spans[:, 0]

    @cached_property
    def extents(self) -> np.ndarray:
        """The ground that each row stands for, on the `line`.

        In a table of stations, each reaches halfway to the next, but no further than the usual
        spacing, so that a long way with no data stays a gap.
        """
        stations = self.locations.has_chainage & ~self.has_span
        if self.in_metres or not stations.any():
            return self.intervals
        places = np.unique(np.r_[self.intervals[stations, 0], *self.intervals[self.has_span].T])
        steps, same_drive = np.diff(places), np.diff(line.drive_of(places)) == 0
        usual = line.PER_METRE
        if same_drive.any():
            usual = int(np.quantile(steps[same_drive], 0.5, method="lower"))
        middles, half = places[:-1] + steps // 2, usual // 2
        before = np.where(same_drive, np.maximum(middles, places[1:] - usual), places[1:] - half)
        after = np.where(same_drive, np.minimum(middles, places[:-1] + usual), places[:-1] + half)
        around = np.c_[np.r_[places[0] - half, before], np.r_[after, places[-1] + half]]
        extents = self.intervals.copy()
        extents[stations] = around[np.searchsorted(places, self.intervals[stations, 0])]
        return extents

    def pieces(self, rows: np.ndarray, without: np.ndarray | None = None) -> Pieces:
        """Put the chosen rows in order along their drives.

        Args:
            rows: Which rows to take, as a mask.
            without: Intervals of the `line` to cut out of the rows that have a span.
        """
        spanned, whole = np.flatnonzero(rows & self.has_span), np.flatnonzero(rows & ~self.has_span)
        cut = self.intervals[:0] if without is None else without
        own, parts = line.outside(self.intervals[spanned], cut)
        amounts = np.r_[line.metres(parts), self.locations.lengths[whole]]
        positions = np.r_[spanned[own], whole]
        if not self.in_metres:
            amounts = 1 / np.bincount(positions)[positions]
        spans = np.r_[line.chainage_of(parts), self.locations.spans[whole]]
        pieces = Pieces(positions, np.r_[parts, self.extents[whole]], spans, amounts)
        return pieces[np.lexsort((positions, spans[:, 0], pieces.drives))]

    def gaps(self, logged: np.ndarray | None = None) -> np.ndarray:
        """Find the intervals between a drive's spans that no row covers, and no `logged` one."""
        covered = line.union(self.intervals[self.has_span])
        between = np.c_[covered[:-1, 1], covered[1:, 0]]
        between = between[line.drive_of(between[:, 0]) == line.drive_of(between[:, 1])]
        return between if logged is None else line.outside(between, logged)[1]

    def overlaps(self, rows: np.ndarray) -> np.ndarray:
        """For each row, give the position of a row that overlaps it on its drive, or -1.

        Args:
            rows: Which rows to compare, as a mask.
        """
        chosen = np.flatnonzero(rows & self.has_span)
        order = chosen[np.argsort(self.intervals[chosen, 0], kind="stable")]
        starts, ends = self.intervals[order].T
        farthest = np.maximum.accumulate(ends)
        reaching = np.maximum.accumulate(np.where(ends == farthest, np.arange(len(order)), 0))
        later = np.flatnonzero(starts[1:] < farthest[:-1]) + 1
        partners = np.full(len(rows), -1)
        partners[order[reaching[later - 1]]] = order[later]
        partners[order[later]] = order[reaching[later - 1]]
        return partners


def overlap_problems(partners: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    """Word the result of `Alignment.overlaps` as a problem for each of the numbered rows."""
    problems, wrong = no_remarks(len(partners)), partners >= 0
    problem = _(
        "its span overlaps that of row {row} (correct the chainages, or name each row's drive)"
    )
    problems[wrong] = [problem.format(row=row) for row in numbers[partners[wrong]]]
    return problems
