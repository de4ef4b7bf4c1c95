"""The units of work that a sweep shares between its points: one search, or one fit."""

import gzip
import pickle
import typing
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from rockburst.digest import digest
from rockburst.errors import Inapplicable
from rockburst.evaluation.protocols import Assignment
from rockburst.evaluation.reversals import GRID
from rockburst.recipe import MemberRecipe, Recipe

Run = Callable[["Job"], Any]
"""Gives a job's result, from a cache if it has one."""


class Job(typing.Protocol):
    @property
    def key(self) -> str:
        """A hash of all that the result depends on, code apart."""

    @property
    def recipe(self) -> MemberRecipe | Recipe: ...

    def __call__(self, run: Run) -> Any: ...


def uncached(job: Job) -> Any:
    return job(uncached)


@dataclass(frozen=True)
class Fitted:
    held_out: np.ndarray
    """Probabilities for the rows of the held-out folds, in row order."""
    notes: list[str]
    tuned: dict[str, Any]
    # The rest is kept for a final fit only.
    trained: np.ndarray = field(default_factory=lambda: np.empty(0))
    """Probabilities for the training rows."""
    grid: np.ndarray = field(default_factory=lambda: np.empty(0))
    importances: dict[str, float] = field(default_factory=dict)
    trials: list[dict] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class MemberJob:
    recipe: MemberRecipe
    assignment: Assignment
    without: frozenset[int]


class Search(MemberJob):
    @cached_property
    def key(self) -> str:
        return digest("search", self.recipe, self.assignment.content(self.without)[0])

    def __call__(self, run: Run) -> tuple[dict, list[dict]]:
        from rockburst.members.tuning import search

        assert self.recipe.tuning
        rows = self.assignment.rows[~self.assignment.mask(self.without)]
        return search(self.recipe, self.recipe.tuning, rows)


@dataclass(frozen=True, eq=False)
class Fit(MemberJob):
    """A member fitted without some folds. Its result is a `Fitted` and, if final, the member."""

    final: bool = False

    @cached_property
    def search(self) -> Search | None:
        if not self.recipe.tuning:
            return None
        # The papers tuned once, and then reused those parameters in their inner folds.
        without = self.assignment.unused if self.assignment.leaky else self.without
        return Search(self.recipe, self.assignment, without)

    @cached_property
    def key(self) -> str:
        content = self.assignment.content(self.without)
        search = self.search and self.search.key
        return digest("fit", self.recipe, content, search, GRID if self.final else None)

    def __call__(self, run: Run) -> tuple[Fitted, bytes]:
        from rockburst.members.importance import importances
        from rockburst.members.member import fit_member

        held = self.assignment.mask(self.without)
        rows = self.assignment.rows
        tuned, trials = run(self.search) if self.search else ({}, [])
        member, notes = fit_member(self.recipe, rows[~held], tuned)
        asked = np.vstack([rows.inputs, GRID]) if self.final else rows.inputs[held]
        probabilities = member.predict_proba(asked)
        if not np.isfinite(probabilities).all():
            raise Inapplicable(f"{self.recipe.learner.name} gives no probabilities on these rows")
        if not self.final:
            return Fitted(probabilities, notes, tuned), b""
        seen, grid = np.split(probabilities, [len(rows)])
        shares = importances(member, rows[~held])
        return Fitted(seen[held], notes, tuned, seen[~held], grid, shares, trials), pack(member)


def pack(value: Any) -> bytes:
    return gzip.compress(pickle.dumps(value, protocol=5), compresslevel=1, mtime=0)


def unpack(content: bytes) -> Any:
    return pickle.loads(gzip.decompress(content))
