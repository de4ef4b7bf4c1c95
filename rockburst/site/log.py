"""A site's log, laid over the table of stretches that it belongs to."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from rockburst.errors import UserError
from rockburst.model.local.floors import REACH
from rockburst.site import line
from rockburst.site.matching import Matches, match_drives, match_places
from rockburst.site.reaches import Alignment
from rockburst.tables.stretches import Locations
from rockburst.task.language import _
from rockburst.task.measurements import Measurements

MAX_ENTRIES = 100_000
SMALL_GAP = 10.0
"""Entries of one face that are at most this many metres apart belong to one run."""


@dataclass(frozen=True, eq=False)
class Design:
    """The table of stretches to be graded.

    Attributes:
        measured: The inputs of every row.
        alignment: Where every row lies.
        good: Which rows have inputs that can be used.
        judged: The grade that an engineer's judgement gives a row with no inputs, or NaN.
    """

    measured: Measurements
    alignment: Alignment
    good: np.ndarray
    judged: np.ndarray


@dataclass(frozen=True, eq=False)
class Entries:
    """The rows of a log that have a grade.

    Attributes:
        rows: The position of each in the log's own table.
        measured: Its inputs. Those that are NaN are taken from the design table.
        locations: Where and when it was driven.
        grades: Its grade, from 0.
        design_rows: The position of the design table's row that it is a copy of, or -1.
    """

    rows: np.ndarray
    measured: Measurements
    locations: Locations
    grades: np.ndarray
    design_rows: np.ndarray

    @classmethod
    def of(
        cls,
        measured: Measurements,
        locations: Locations,
        grades: np.ndarray,
        design_rows: np.ndarray | None = None,
    ) -> Self:
        """Take the rows whose grade is not NaN, in order of date, or else of the file."""
        rows = np.flatnonzero(~np.isnan(grades))
        if len(rows) > MAX_ENTRIES:
            message = _("A log may have {limit:,} graded rows, and this one has {count:,}.")
            raise UserError(message.format(limit=MAX_ENTRIES, count=len(rows)))
        rows = rows[np.argsort(_filled(locations.dates[rows]), kind="stable")]
        copied = np.full(len(rows), -1) if design_rows is None else design_rows[rows]
        return cls(rows, measured[rows], locations[rows], grades[rows].astype(int), copied)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, chosen: np.ndarray) -> Self:
        return type(self)(*(getattr(self, field.name)[chosen] for field in fields(self)))

    @cached_property
    def days(self) -> np.ndarray:
        """The day of each entry. One with no date has that of the entry before it."""
        return _filled(self.locations.dates).astype("datetime64[D]")


@dataclass(frozen=True, eq=False)
class Runs:
    """The unbroken runs of ground that a log shows as driven, each by one face or by two.

    Attributes:
        of_entries: The number of each entry's run.
        extents: Each run's interval of the `line`.
        origins: The position on the line from which each run was started.
    """

    of_entries: np.ndarray
    extents: np.ndarray
    origins: np.ndarray


@dataclass(frozen=True, eq=False)
class MatchedLog:
    """A log's entries, matched to the design table by drive and chainage, or by name."""

    design: Design
    entries: Entries

    @cached_property
    def matches(self) -> Matches:
        """Which of the table's drives each logged row lies on, and from which face it was dug."""
        return match_drives(self.design.alignment, self.entries.locations)

    @cached_property
    def intervals(self) -> np.ndarray:
        """Where each entry lies on the `line`.

        Entries with no chainage go on drives of their own, which meet no row of the table. There,
        those of one place that have lengths lie end to end, and each of the others stands alone.
        """
        locations, drives = self.entries.locations, self.matches.drives
        alone = np.where(locations.lengths > 0, -1, np.arange(len(drives)))
        lengths = pd.Series(np.where(locations.has_chainage, 0, locations.lengths))
        places = lengths.groupby([drives, self.matches.faces, locations.places, alone])
        ends = places.cumsum().to_numpy()
        beyond = max(drives.max(initial=0) + 1, len(self.design.alignment.drive_names))
        unplaced = line.on_line(beyond + places.ngroup().to_numpy(), np.c_[ends - lengths, ends])
        placed = line.on_line(drives, locations.spans)
        return np.where(locations.has_chainage[:, None], placed, unplaced)

    @cached_property
    def driven(self) -> np.ndarray:
        """The intervals that the log shows as driven. A single station shows none."""
        return line.union(self.intervals[self.entries.locations.lengths > 0])

    @cached_property
    def named_rows(self) -> np.ndarray:
        """For each entry, the row of the table that it is a copy of or shares a name with, or -1.

        A heading may be long, so a shared name counts only if no input contradicts it.
        """
        rows = match_places(self.design.alignment, self.entries.locations, self.matches.drives)
        if (rows >= 0).any():
            own, designed = self.entries.measured.values, self.design.measured.values[rows]
            rows[~(np.isclose(own, designed) | np.isnan(own + designed)).all(axis=1)] = -1
        return np.where(self.entries.design_rows >= 0, self.entries.design_rows, rows)

    @cached_property
    def on_rows(self) -> tuple[np.ndarray, np.ndarray]:
        """Every pair of a row of the table and an entry that lies on it."""
        rows, entries = line.overlapping(self.design.alignment.intervals, self.intervals)
        named = np.flatnonzero(self.named_rows >= 0)
        return np.r_[rows, self.named_rows[named]], np.r_[entries, named]

    @cached_property
    def finished(self) -> np.ndarray:
        """Which rows of the table the log shows as wholly driven."""
        alignment = self.design.alignment
        finished = np.zeros(len(self.design.good), bool)
        finished[self.on_rows[0]] = True
        spanned = np.flatnonzero(alignment.has_span)
        finished[spanned[line.outside(alignment.intervals[spanned], self.driven)[0]]] = False
        return finished

    @cached_property
    def pieces(self) -> tuple[np.ndarray, np.ndarray, Measurements]:
        """The entries, cut where the table's rows change, with the table's inputs in their gaps.

        Returns:
            For each piece: the position of its entry, its interval, and its inputs.
        """
        source = self.design.good.copy()
        source[self.entries.design_rows[self.entries.design_rows >= 0]] = False
        rows, intervals = np.flatnonzero(source), self.intervals.copy()
        ground = self.design.alignment.extents[rows]
        # A station at the very end of the table belongs to the last row.
        stations = self.entries.locations.lengths == 0
        intervals[stations & np.isin(intervals[:, 0], line.union(ground)[:, 1])] -= 1
        covered, covering = line.overlapping(intervals, ground)
        uncovered, rest = line.outside(intervals, ground)
        entries = np.r_[covered, uncovered]
        sources = np.r_[rows[covering], self.named_rows[uncovered]]
        measured = self.entries.measured[entries]
        usable = (sources >= 0) & np.r_[self.design.good, False][sources]
        designed = self.design.measured[sources[usable]]
        gaps = np.isnan(measured.values[usable])
        for name in ("values", "half_ranges", "deviations"):
            own = getattr(measured, name)
            own[usable] = np.where(gaps, getattr(designed, name), own[usable])
        return entries, np.r_[line.shared(intervals[covered], ground[covering]), rest], measured

    @cached_property
    def runs(self) -> Runs:
        """The runs of the log. Each starts where its earliest entry does."""
        locations, intervals = self.entries.locations, self.intervals
        drives = line.drive_of(intervals[:, 0])
        faces = pd.Series(drives).groupby([drives, self.matches.faces]).ngroup().to_numpy()
        # Each face has a line of its own here, so that two faces that meet stay two runs.
        apart = line.on_line(faces, line.chainage_of(intervals))
        apart[locations.lengths == 0, 1] += int((REACH - SMALL_GAP) * line.PER_METRE)
        starts = line.union(apart, SMALL_GAP)[:, 0]
        of_entries = np.searchsorted(starts, apart[:, 0], "right") - 1
        ends = pd.DataFrame(intervals).groupby(of_entries)
        extents = np.c_[ends[0].min(), ends[1].max()]
        earliest = np.unique(of_entries, return_index=True)[1]
        at_low_end, at_high_end = (intervals[earliest] == extents).T
        falling = np.where(at_low_end != at_high_end, at_high_end, locations.backwards[earliest])
        return Runs(of_entries, extents, intervals[earliest, falling.astype(int)])


def _filled(dates: np.ndarray) -> np.ndarray:
    """Give each missing date that of the row above, or at the top that of the row below."""
    return pd.Series(dates).ffill().bfill().to_numpy()
