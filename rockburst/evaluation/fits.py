"""The units of work that a sweep shares between its points: a sample, a search or a fit."""

import typing
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from rockburst.errors import Inapplicable
from rockburst.evaluation.protocols import Assignment, Folds
from rockburst.learning.recipe import Component, MemberRecipe, Recipe
from rockburst.learning.scores import forecast_scores
from rockburst.tables.files import pack
from rockburst.task.digest import digest

if typing.TYPE_CHECKING:
    from rockburst.learning.member import Member

Compute = Callable[["Job"], Any]
"""Gives a job's result, from a cache if it has one."""


class Job(typing.Protocol):
    @property
    def key(self) -> str:
        """A hash of all that the result depends on, code apart."""

    @property
    def recipe(self) -> Component | MemberRecipe | Recipe:
        """Names the classes whose code the result depends on."""

    def __call__(self, compute: Compute) -> Any: ...


@dataclass(frozen=True)
class Fitted:
    held_out: np.ndarray
    """Probabilities for the rows of the held-out folds, in row order."""
    notes: list[str]
    permuted: np.ndarray = field(default_factory=lambda: np.empty(0))
    """From `importance.permuted`, if the fit was asked for it."""
    # The rest is kept for a final fit only.
    trained: np.ndarray = field(default_factory=lambda: np.empty(0))
    """Probabilities for the training rows."""
    probes: np.ndarray = field(default_factory=lambda: np.empty(0))
    """Probabilities for the rows on which reversals are sought."""
    importances: dict[str, float] = field(default_factory=dict)
    member: bytes = b""


@dataclass(frozen=True, eq=False)
class Sample:
    """Calling it resamples the rows outside some folds, for every fit with this sampler."""

    recipe: Component
    seed: int
    assignment: Assignment
    without: Folds

    @cached_property
    def key(self) -> str:
        return digest("sample", self.recipe, self.seed, self.assignment.content(self.without)[0])

    def __call__(self, compute: Compute) -> Any:
        from rockburst.learning.member import prepare

        rows = self.assignment.rows[~self.assignment.mask(self.without)]
        return prepare(self.assignment.task, rows, self.recipe, self.seed)


@dataclass(frozen=True, eq=False)
class MemberJob:
    recipe: MemberRecipe
    assignment: Assignment
    without: Folds
    """The folds whose rows it never sees."""


class Search(MemberJob):
    """Calling it gives the best parameters, and the trials."""

    @cached_property
    def key(self) -> str:
        inner = self.assignment.folds[~self.assignment.mask(self.without)]
        return digest("search", self.recipe, self.assignment.content(self.without)[0], inner)

    def __call__(self, compute: Compute) -> tuple[dict, list[dict]]:
        from rockburst.learning.tuning import search

        tuning, assignment, without = self.recipe.tuning, self.assignment, self.without
        assert tuning
        if tuning.folds:
            assignment = assignment.split_anew(without, tuning.folds, self.recipe.seed)
            without, splits = Folds(), [Folds([fold]) for fold in assignment.fold_ids]
        else:
            splits = assignment.shared_splits(without)
        if len(splits) < 2:
            return {}, []

        def score(params: dict[str, Any], reach: int) -> float:
            truth, probabilities = [], []
            for split in splits[:reach]:
                fit = Fit(self.recipe.tuned(params), assignment, without | split)
                truth.append(assignment.rows.grades[assignment.mask(split)])
                probabilities.append(fit.probabilities(split, compute))
            names = assignment.task.grade_names
            return forecast_scores(np.hstack(truth), np.vstack(probabilities), names)[tuning.metric]

        return search(tuning, self.recipe.seed, len(splits), score)


@dataclass(frozen=True, eq=False)
class Fit(MemberJob):
    """Calling it fits a member without some folds, predicts those, and gives a `Fitted`."""

    search: Search | None = None
    """Where its parameters come from, if they are tuned."""
    permutes: bool = False
    final: bool = False
    """Whether the member itself is kept, to be served."""

    @cached_property
    def key(self) -> str:
        content = self.assignment.content(self.without)
        return digest("fit", self.recipe, content, self.search, self.permutes, self.final)

    def probabilities(self, folds: Folds, compute: Compute) -> np.ndarray:
        """Those for some of the folds that it was fitted without."""
        mask = self.assignment.mask
        return compute(self).held_out[mask(folds)[mask(self.without)]]

    def untuned(self, compute: Compute) -> Fit:
        """The same fit with its search's result written in, which a trial may have made already."""
        if not self.search:
            return self
        return replace(self, recipe=self.recipe.tuned(compute(self.search)[0]), search=None)

    def __call__(self, compute: Compute) -> Fitted:
        from rockburst.learning import importance

        if self.search:
            return compute(self.untuned(compute))
        assignment, held = self.assignment, self.assignment.mask(self.without)
        rows = assignment.rows
        member, notes = self._member(compute)
        asked = (
            np.vstack([rows.inputs, assignment.probes.inputs]) if self.final else rows.inputs[held]
        )
        answers = member.predict_proba(asked)
        if not np.isfinite(answers).all():
            raise Inapplicable(f"{self.recipe.learner.name} gives no probabilities on these rows")
        kept: dict[str, Any] = {}
        if self.permutes:
            kept["permuted"] = importance.permuted(member, rows[~held], rows.inputs[held])
        if self.final:
            every, kept["probes"] = np.split(answers, [len(rows)])
            answers, kept["trained"] = every[held], every[~held]
            kept |= {"importances": importance.own_importances(member), "member": pack(member)}
        return Fitted(answers, notes, **kept)

    def _member(self, compute: Compute) -> tuple[Member, list[str]]:
        from sklearn import config_context

        from rockburst.learning.member import learn, prepare

        recipe, assignment = self.recipe, self.assignment
        if recipe.sampler:
            prepared = compute(Sample(recipe.sampler, recipe.seed, assignment, self.without))
        else:
            rows = assignment.rows[~assignment.mask(self.without)]
            prepared = prepare(assignment.task, rows, None, recipe.seed)
        # Checking parameters is a fifth of some fits, and the final fit does it for them all.
        with config_context(skip_parameter_validation=not self.final):
            return learn(assignment.task, recipe, prepared)
