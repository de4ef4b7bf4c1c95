"""The grades and the chances below which a site's log does not let a forecast fall.

Probabilities follow the log as a whole, and so they are slow to rise and could fall on a few quiet
rounds. Bursts come in clusters, and people work under the plan. So a plan rises at once to any
burst in ground like its own, and it falls by one grade for each `QUIET` metres that were driven
later, in ground at least as prone to burst, without reaching that grade. The plan that the model
gives without the log falls by the same rule. Nor can the chance of a grade fall far below the share
of like ground in which it was logged.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from rockburst.model.caution import chance_above
from rockburst.task.definition import Task
from rockburst.task.measurements import Measurements

REACH = 50.0
"""A grade is that of the worst burst in this many metres of drive."""
QUIET = 200.0
ALIKE = 1.25
"""Rocks are alike if their strengths and their energy indices are within this factor."""
NEARLY = 0.9
"""A burst counts for ground under at least this share of its stress, which is never exact."""
FEW = 5
"""A frequency in like ground is half trusted once it rests on this many cases."""
_PAIRS_AT_ONCE = 2_000_000


@dataclass(frozen=True, eq=False)
class Ground:
    """σθ, σc and Wet of some rows. A comparison with a value that is NaN rules nothing out."""

    stress: np.ndarray
    strength: np.ndarray
    energy: np.ndarray

    @classmethod
    def of(cls, task: Task, inputs: np.ndarray) -> Self:
        """Take σθ, σc and Wet from the inputs of a task that has stresses."""
        columns = dict(zip(task.input_names, inputs.T, strict=True))
        energy = columns.get("wet", np.full(len(inputs), np.nan))
        return cls(columns["sigma_theta"], columns["sigma_c"], energy)

    @classmethod
    def at_worst(cls, task: Task, measured: Measurements) -> Self:
        """Take each range at the end that is more prone to burst."""
        upper = cls.of(task, measured.values + measured.half_ranges)
        return replace(
            upper, strength=cls.of(task, measured.values - measured.half_ranges).strength
        )

    def __getitem__(self, rows: np.ndarray | slice | tuple) -> Self:
        return type(self)(self.stress[rows], self.strength[rows], self.energy[rows])

    def could_burst_as(self, burst: Ground) -> np.ndarray:
        """Tell where this ground is not clearly safer than ground that burst.

        More stress, more stored energy and weaker rock never turn the answer to no.
        """
        stronger = (self.strength > ALIKE * burst.strength) & (self._ratio < burst._ratio)
        less_stress = self.stress < NEARLY * burst.stress
        return ~(less_stress | stronger | (ALIKE * self.energy < burst.energy))

    def vouches_for(self, other: Ground) -> np.ndarray:
        """Tell where this ground, if it stayed quiet, is evidence that the other will.

        It must have borne at least the other's stress, also for its strength. Rock that is much
        weaker, or stores much less energy, may have been quiet for that reason alone.
        """
        lighter = (self.stress < 0.999 * other.stress) | (self._ratio < 0.999 * other._ratio)
        softer = (ALIKE * self.strength < other.strength) | (ALIKE * self.energy < other.energy)
        return ~(lighter | softer)

    def changes(self) -> np.ndarray:
        """Tell, for each row but the first, whether its ground is unlike that of the row before."""
        values = np.log([self.stress, self.strength, self.energy])
        now_known = np.diff(np.isnan(values[:2])).any(axis=0)
        return now_known | (abs(np.diff(values)) > np.log(ALIKE)).any(axis=0)

    @property
    def _ratio(self) -> np.ndarray:
        """The stress at the wall over the rock's compressive strength, σθ/σc."""
        return self.stress / self.strength


@dataclass(frozen=True, eq=False)
class Floors:
    """A site's logged cases, in the order in which they were driven.

    Attributes:
        ground: That of each case.
        grades: The worst grade in each, from 0.
        metres: The length of each.
    """

    ground: Ground
    grades: np.ndarray
    metres: np.ndarray

    def after_bursts(self, rows: Ground, seen: np.ndarray) -> np.ndarray:
        """Give the grade at which logged bursts still hold each row's plan.

        Args:
            rows: The ground to be planned.
            seen: For each row, how many of the log's first cases it may know of.
        """
        bursts, falls = self._falls
        holding = falls[:, -1] >= seen.min(initial=len(self.grades))
        bursts, falls = bursts[holding], falls[holding]
        floors = np.zeros(len(seen), int)
        for block in _blocks(len(seen), falls.size):
            known = seen[block, None]
            held = np.sum(falls >= known[..., None], axis=2)
            applies = (bursts < known) & rows[block, None].could_burst_as(self.ground[bursts])
            floors[block] = np.max(held * applies, axis=1, initial=0)
        return floors

    def counts_in(self, rows: Ground, levels: int, seen: int | None = None) -> np.ndarray:
        """Count the first `seen` cases that are like each row, by grade, as (rows, `levels`).

        A quiet case that is shorter than `REACH` counts in proportion.
        """
        ground, grades = self.ground[:seen], self.grades[:seen]
        weights = np.eye(levels)[grades] * np.where(grades, 1, self.metres[:seen] / REACH)[:, None]
        counts = np.zeros((len(rows.stress), levels))
        for block in _blocks(len(counts), len(grades)):
            own = rows[block, None]
            counts[block] = (own.could_burst_as(ground) & ground.could_burst_as(own)) @ weights
        return counts

    def with_logged_chances(self, probabilities: np.ndarray, rows: Ground, seen: int) -> np.ndarray:
        """Raise each row's chance of exceeding each grade to what ground no worse has shown.

        That is the frequency in the cases that are like a burst, as if `FEW` more had been quiet.
        """
        bursts = self.ground[np.flatnonzero(self.grades[:seen])]
        counts = self.counts_in(bursts, probabilities.shape[1], seen)
        exceeded = counts.sum(axis=1, keepdims=True) - counts.cumsum(axis=1)
        logged = exceeded / (counts.sum(axis=1, keepdims=True) + FEW)
        above = chance_above(probabilities)
        for block in _blocks(len(above), len(logged)):
            applies = rows[block, None].could_burst_as(bursts)
            for grade in range(above.shape[1] - 1):
                least = np.max(applies * logged[:, grade], axis=1, initial=0)
                above[block, grade] = np.maximum(above[block, grade], least)
        return np.abs(np.diff(above, prepend=1))

    def below(self, plans: np.ndarray, rows: Ground, seen: np.ndarray) -> np.ndarray:
        """Give the grade to which quiet metres let each of these plans fall."""
        quiet, cases = np.zeros(len(plans)), np.arange(len(self.grades))
        for block in _blocks(len(plans), len(cases)):
            milder = (cases < seen[block, None]) & (self.grades < plans[block, None])
            quiet[block] = (milder & self.ground.vouches_for(rows[block, None])) @ self.metres
        return plans - (quiet.round(3) // QUIET).astype(int)

    @cached_property
    def _falls(self) -> tuple[np.ndarray, np.ndarray]:
        """Find the cases that burst, and when each one's hold on the plan falls by a grade.

        Returns:
            The positions of those cases, and an array of (bursts, the worst grade). Its last
            column has the position of the case with which the hold falls to none, the column before
            it that with which it falls to light, and so on. A fall that is yet to come has the
            length of the log, and one from a grade worse than the burst's own has -1.
        """
        bursts, cases = np.flatnonzero(self.grades), np.arange(len(self.grades))
        levels = np.arange(max(self.grades.max(initial=0), 1), 0, -1)
        falls = np.empty((len(bursts), len(levels)), int)
        for block in _blocks(len(bursts), len(cases) * len(levels)):
            own = bursts[block, None]
            milder = (cases > own) & (self.grades < self.grades[own])
            counted = milder & self.ground.vouches_for(self.ground[own])
            quiet = np.cumsum(counted * self.metres, axis=1).round(3)
            needed = QUIET * (self.grades[own] - levels + 1)
            falls[block] = np.where(needed > 0, np.sum(quiet[:, None] < needed[..., None], 2), -1)
        return bursts, falls


def _blocks(rows: int, columns: int) -> list[slice]:
    """Divide rows into blocks that are small enough to compare with so many columns at once."""
    size = max(_PAIRS_AT_ONCE // max(columns, 1), 1)
    return [slice(start, start + size) for start in range(0, rows, size)]
