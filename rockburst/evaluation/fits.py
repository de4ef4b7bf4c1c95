"""The units of work that a sweep shares between its points: a sample, a search or a fit."""

import typing
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from rockburst.errors import Inapplicable
from rockburst.evaluation.splits import Folds, Split
from rockburst.learning.packing import pack
from rockburst.learning.recipe import MemberRecipe, Preparation, Recipe
from rockburst.learning.scores import forecast_scores
from rockburst.task.digest import digest

if typing.TYPE_CHECKING:
    from rockburst.learning.member import Member

Compute = Callable[["Job"], Any]
"""Gives a job's result, from a cache if it has one."""


class Job(typing.Protocol):
    """A unit of work whose result can be cached. It asks `compute` for the jobs that it needs."""

    @property
    def key(self) -> str:
        """A hash of everything that the result depends on, apart from the code."""

    @property
    def recipe(self) -> Preparation | MemberRecipe | Recipe:
        """What is fitted. It names the classes whose code the result depends on."""

    def __call__(self, compute: Compute) -> Any: ...


@dataclass(frozen=True)
class Fitted:
    """The result of one `Fit`. Probabilities have the shape (rows, grades)."""

    held_out: np.ndarray
    """Probabilities for the rows of the held-out folds, in row order."""
    notes: list[str]
    """What had to be adapted to these rows, such as a sampler's neighbours."""
    permuted: np.ndarray = field(default_factory=lambda: np.empty(0))
    """From `importance.permuted`, if the fit was asked for it."""
    # The rest is kept for a final fit only.
    trained: np.ndarray = field(default_factory=lambda: np.empty(0))
    """Probabilities for the training rows."""
    probes: np.ndarray = field(default_factory=lambda: np.empty(0))
    """Probabilities for the rows on which reversals are sought."""
    importances: dict[str, float] = field(default_factory=dict)
    """The estimator's own measure of each feature, if it has one."""
    preprocessing: list[dict] = field(default_factory=list)
    """For each step of preprocessing, the rows and columns that it kept, dropped and made."""
    member: bytes = b""
    """The fitted member, packed for storage."""


@dataclass(frozen=True, eq=False)
class Sample:
    """A job that imputes, preprocesses and resamples the training rows, once for all learners."""

    recipe: Preparation
    split: Split
    without: Folds

    @cached_property
    def key(self) -> str:
        """A hash of the preparation and its training rows, under which the result is cached."""
        return digest("sample", self.recipe, self.split.hashes(self.without)[0])

    def __call__(self, compute: Compute) -> Any:
        from rockburst.learning.member import prepare

        rows = self.split.rows[self.split.training(self.without)]
        return prepare(self.split.task, rows, self.recipe)


@dataclass(frozen=True, eq=False)
class MemberJob:
    """Work on one member of a model, with some folds of a split held out."""

    recipe: MemberRecipe
    split: Split
    without: Folds
    """The folds that it holds out: it never learns from their rows."""


class Search(MemberJob):
    """A job that tunes a member on its training rows. It gives the best values and all trials."""

    @cached_property
    def key(self) -> str:
        """A hash of the recipe, its training rows and their folds, to cache the result by."""
        rows, folds = self.split.hashes(self.without)[0], self.split.inner_hash(self.without)
        return digest("search", self.recipe, rows, folds)

    def __call__(self, compute: Compute) -> tuple[dict, list[dict]]:
        from rockburst.learning.tuning import search

        tuning, split, without = self.recipe.tuning, self.split, self.without
        assert tuning
        if tuning.folds:
            split = split.split_training_rows(without, tuning.folds, self.recipe.seed)
            without, inner_folds = Folds(), [Folds([fold]) for fold in split.tests]
        else:
            inner_folds = split.search_folds(without)
        if len(inner_folds) < 2:
            return {}, []

        def score(params: dict[str, Any], fold_count: int) -> float:
            truth, probabilities = [], []
            for inner in inner_folds[:fold_count]:
                fit = Fit(self.recipe.tuned(params), split, split.nested(without, inner))
                # In a forward test, the end of an inner fold may lie in the gap before the test.
                predicted, known = split.mask(inner), split.training(without)
                truth.append(split.rows.grades[predicted & known])
                probabilities.append(fit.probabilities(inner, compute)[known[predicted]])
            names = split.task.grade_names
            return forecast_scores(np.hstack(truth), np.vstack(probabilities), names)[tuning.metric]

        return search(tuning, self.recipe.seed, len(inner_folds), score)


@dataclass(frozen=True, eq=False)
class Fit(MemberJob):
    """A job that fits one member, predicts the folds that it holds out, and gives a `Fitted`."""

    search: Search | None = None
    """Where its parameters come from, if they are tuned."""
    permutes: bool = False
    """Whether it also predicts the held-out rows with each feature permuted."""
    final: bool = False
    """Whether the member itself is kept, to be served."""

    @cached_property
    def key(self) -> str:
        """A hash of all that this fit's result depends on, under which it is cached."""
        content = self.split.hashes(self.without)
        return digest("fit", self.recipe, content, self.search, self.permutes, self.final)

    def probabilities(self, folds: Folds, compute: Compute) -> np.ndarray:
        """Give its probabilities for the rows of some of the folds that it holds out."""
        mask = self.split.mask
        return compute(self).held_out[mask(folds)[mask(self.without)]]

    def untuned(self, compute: Compute) -> Fit:
        """Give the same fit with the parameters that its search chose, and no search.

        One of the search's trials may have made that fit already, so it may be in the cache.
        """
        if not self.search:
            return self
        return replace(self, recipe=self.recipe.tuned(compute(self.search)[0]), search=None)

    def __call__(self, compute: Compute) -> Fitted:
        from rockburst.learning import importance
        from rockburst.learning.member import fit_member

        if self.search:
            return compute(self.untuned(compute))
        split, held = self.split, self.split.mask(self.without)
        rows, training = split.rows, split.training(self.without)
        member, notes = self.member(compute)
        asked = np.vstack([rows.inputs, split.probes.inputs]) if self.final else rows.inputs[held]
        answers = member.predict_proba(asked)
        if not np.isfinite(answers).all():
            raise Inapplicable(f"{self.recipe.learner.name} gives no probabilities on these rows")
        kept: dict[str, Any] = {}
        if self.permutes:
            kept["permuted"] = importance.permuted(member, rows[training], rows.inputs[held])
        if self.final:
            every, kept["probes"] = np.split(answers, [len(rows)])
            answers, kept["trained"] = every[held], every[training]
            kept["importances"] = importance.own_importances(member)
            if self.recipe.preprocess:
                kept["preprocessing"] = compute(self._sample()).steps.record
            refit = partial(fit_member, split.task, self.recipe, rows[training])
            kept["member"] = pack(member, refit)
        return Fitted(answers, notes, **kept)

    def member(self, compute: Compute) -> tuple[Member, list[str]]:
        """Fit the member, and give it with notes on what was adapted to its training rows."""
        from sklearn import config_context

        from rockburst.learning.member import learn

        untuned = self.untuned(compute)
        recipe, sample = untuned.recipe, untuned._sample()
        # Imputing alone is quicker than reading its result from the cache.
        prepared = compute(sample) if recipe.sampler or recipe.preprocess else sample(compute)
        # Checking parameters is a fifth of some fits, and the final fit does it for them all.
        with config_context(skip_parameter_validation=not self.final):
            return learn(self.split.task, recipe, prepared)

    def _sample(self) -> Sample:
        """Make the job that imputes, preprocesses and resamples this fit's training rows."""
        return Sample(self.recipe.preparation, self.split, self.without)
