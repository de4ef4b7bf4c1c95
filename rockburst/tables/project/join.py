"""The quantities at any point of a profile: its own, its rock unit's, and the stress field's."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from rockburst.mechanics.derivation import Derivation, derive
from rockburst.tables.project.rock import Rock
from rockburst.tables.project.stress_field import StressField
from rockburst.tables.quantities import Quantities
from rockburst.tables.reader import cover_along
from rockburst.tables.stretches import Locations
from rockburst.task.cells.columns import Column
from rockburst.task.measurements import Measurements
from rockburst.task.validation import find_problems, stacked

Plan = Callable[[Measurements], np.ndarray]
"""Gives the planned grade, counted from 0, for each row of inputs."""
STEP = 10
"""A stretch is split only at multiples of this many metres."""


@dataclass(frozen=True, eq=False)
class Pieces:
    """Parts of the stretches of a profile.

    Attributes:
        rows: The position in the profile of each piece's stretch.
        spans: (pieces, 2): each piece's lower and higher chainage, or NaN.
    """

    rows: np.ndarray
    spans: np.ndarray


@dataclass(frozen=True, eq=False)
class Project:
    """A profile, with the specimens and the stresses that belong to it if it has any."""

    profile: Quantities
    locations: Locations
    rock: Rock | None = None
    field: StressField | None = None

    def columns_at(self, rows: np.ndarray, cover: np.ndarray) -> dict[str, Column]:
        """Give all that is known of these rows of the profile, each under this much cover.

        A value in the profile's own cell comes before that of its unit or of a fitted line.
        """
        columns = {name: column[rows] for name, column in self.profile.columns.items()}
        if "depth" in columns:
            columns["depth"] = replace(Column.exact(cover), faults=columns["depth"].faults)
        others = self.field.at(cover) if self.field else {}
        if self.rock:
            others |= {name: column[rows] for name, column in self.rock.columns.items()}
        for name, other in others.items():
            own = columns.get(name)
            columns[name] = own.updated(~own.filled, other) if own else other
        return columns

    def derive_at(self, rows: np.ndarray, cover: np.ndarray) -> Derivation:
        """Work out the task's inputs for these rows of the profile, each under this cover."""
        task, columns = self.profile.task, self.columns_at(rows, cover)
        if self.field and "sigma_v" in columns and "depth" not in task.input_names:
            # Near the surface, a line's intercept would be refused as too much for the cover.
            columns.pop("depth", None)
        return derive(task, columns, len(rows), self.profile.induced)

    def cover_of(self, pieces: Pieces) -> np.ndarray:
        """Give the cover at both ends of each piece, or the ends of its range: (pieces, 2)."""
        if self.profile.cover_ends is not None:
            ends = [self._cover_at(pieces.rows, chainages) for chainages in pieces.spans.T]
            return np.column_stack(ends)
        depth = self.profile.columns.get("depth", Column.blank(len(self.locations)))[pieces.rows]
        reach = depth.half_ranges + np.sqrt(3) * depth.deviations  # a range with that deviation
        return np.column_stack([depth.values - reach, depth.values + reach])

    def split(self, plan: Plan | None) -> Pieces:
        """Split each stretch whose cover is given at both ends wherever its plan changes.

        The pieces are in the order and the direction of the profile.
        """
        spans = self.locations.spans
        rows, starts = np.arange(len(spans)), spans[:, 0]
        if plan and self.profile.cover_ends is not None:
            cut_rows, cuts = self._changes_of_plan(plan)
            rows, starts = np.r_[rows, cut_rows], np.r_[starts, cuts]
            order = np.lexsort((starts, rows))
            rows, starts = rows[order], starts[order]
        is_last = np.r_[rows[1:] != rows[:-1], True]
        ends = np.where(is_last, spans[rows, 1], np.roll(starts, -1))
        order = np.lexsort((np.where(self.locations.backwards[rows], -starts, starts), rows))
        order = order[(ends[order] != starts[order]) | (spans[rows, 0] == spans[rows, 1])[order]]
        return Pieces(rows[order], np.column_stack([starts, ends])[order])

    def _changes_of_plan(self, plan: Plan) -> tuple[np.ndarray, np.ndarray]:
        """The row and the chainage of each change, by bisection of all the stretches at once."""
        cover = self.profile.cover_ends
        assert cover is not None
        rows = np.flatnonzero((self.locations.lengths > STEP) & (abs(np.diff(cover)[:, 0]) > 0))
        rows = rows[self.locations.has_chainage[rows]]
        low, high = self.locations.spans[rows].T
        low_plan, high_plan = np.split(self._plans(plan, np.tile(rows, 2), np.r_[low, high]), 2)
        cut_rows, cuts = [rows[:0]], [low[:0]]
        while True:
            middle = np.round((low + high) / 2 / STEP) * STEP
            changes, has_room = low_plan != high_plan, (low < middle) & (middle < high)
            # The last step, within which the plan changes, goes to the worse grade.
            found = changes & ~has_room
            cut_rows.append(rows[found])
            cuts.append(np.where(high_plan > low_plan, low, high)[found])
            halved = changes & has_room
            if not halved.any():
                return np.concatenate(cut_rows), np.concatenate(cuts)
            middle, middle_plan = middle[halved], self._plans(plan, rows[halved], middle[halved])
            rows = np.tile(rows[halved], 2)
            low, high = np.r_[low[halved], middle], np.r_[middle, high[halved]]
            low_plan = np.r_[low_plan[halved], middle_plan]
            high_plan = np.r_[middle_plan, high_plan[halved]]

    def _plans(self, plan: Plan, rows: np.ndarray, chainages: np.ndarray) -> np.ndarray:
        """The plan at these points, or -1 where there are no inputs for one."""
        task, plans = self.profile.task, np.full(len(rows), -1)
        known = self.derive_at(rows, self._cover_at(rows, chainages)).known
        inputs = {name: known[name].column for name in task.input_names}
        good = find_problems(task, inputs) == ""
        good &= ~np.isnan(inputs["sigma_theta"].values + inputs["sigma_c"].values)
        if good.any():
            plans[good] = plan(stacked(task, inputs)[good])
        return plans

    def _cover_at(self, rows: np.ndarray, chainages: np.ndarray) -> np.ndarray:
        """Interpolate the cover along stretches. One with no span takes its greater cover."""
        cover = cover_along(self.profile, self.locations)
        assert cover is not None
        (low, high), (first, last) = self.locations.spans[rows].T, cover[rows].T
        with np.errstate(invalid="ignore"):
            share = (chainages - low) / (high - low)
        return np.where(np.isnan(share), np.maximum(first, last), first + share * (last - first))
