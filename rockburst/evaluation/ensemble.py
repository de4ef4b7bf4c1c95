"""A whole recipe fitted without some folds: its members, their fusion, and its calibration."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rockburst.digest import digest
from rockburst.evaluation.fits import Compute, Fit, Search
from rockburst.evaluation.protocols import Assignment, Folds
from rockburst.fusion import Fusion, OutOfFold
from rockburst.model.held_out import HeldOut
from rockburst.recipe import MemberRecipe, Recipe


@dataclass(frozen=True, eq=False)
class Trained:
    fusion: Fusion | None
    """Kept only if it is to be served."""
    probabilities: np.ndarray
    """For the rows that the ensemble was fitted without."""
    permuted: np.ndarray | None
    """The fused `Fitted.permuted`, if the members have it."""
    held_out: HeldOut | None
    """What caution is calibrated on. None if the ensemble is not `cautious`."""


@dataclass(frozen=True, eq=False)
class Ensemble:
    """Calling it fits the fusion and predicts the held-out folds, and gives a `Trained`.

    Its inner folds are all the other folds, so the fit that lacks two folds serves both.
    """

    recipe: Recipe
    assignment: Assignment
    without: Folds
    first: bool
    """Whether this is the first assignment, from which the served model comes."""

    @cached_property
    def key(self) -> str:
        fitted = replace(self.recipe, caution={})
        return digest("ensemble", fitted, self.assignment, sorted(self.without), self.first)

    @property
    def cautious(self) -> bool:
        """The papers' further splits only show the spread of their scores, and skip caution."""
        return self.first or not self.assignment.leaky

    @property
    def served(self) -> bool:
        return self.first and self.without == self.assignment.unused

    def members(self, *inner: int) -> list[Fit]:
        """The fits of its members, which may lack an inner fold too."""
        without = self.without | set(inner)
        permutes = self.first and len(without) == 1 and without <= set(self.assignment.tests)
        final = self.served and not inner
        return [
            Fit(
                recipe, self.assignment, without, search, permutes and not (search and inner), final
            )
            for recipe, search in self._members
        ]

    def fits(self) -> list[Fit]:
        inner = self._inner_folds if self.cautious or self._learns else []
        return [*self.members(), *(fit for fold in inner for fit in self.members(fold))]

    def __call__(self, compute: Compute) -> Trained:
        fusion, members = self.fusion(compute), self.members()
        results = [compute(fit) for fit in members]
        held_out = np.stack([fitted.held_out for fitted in results])
        permuted = None
        if members[0].permutes:
            each = np.stack([fitted.permuted for fitted in results])
            fused = fusion.predict_proba(each.reshape(len(each), -1, each.shape[-1]))
            permuted = fused.reshape(each.shape[1:])
        return Trained(
            fusion if self.served else None,
            fusion.predict_proba(held_out) if self.without else held_out[0],
            permuted,
            self.held_out(compute) if self.cautious else None,
        )

    def fusion(self, compute: Compute) -> Fusion:
        return self._new_fusion().fit(self._out_of_fold(compute, needed=self._learns))

    def held_out(self, compute: Compute) -> HeldOut:
        """The fused probabilities of the real training rows, from a fusion that has not seen them.

        A fusion that learns could recall its training rows. So one is fitted on every other inner
        fold and predicts the rest, and a second does the reverse.
        """
        members, training = self._out_of_fold(compute), ~self.assignment.mask(self.without)
        if self._learns:
            probabilities = np.empty(members.probabilities.shape[1:])
            half = np.isin(members.folds, self._inner_folds[::2])
            for asked in (half, ~half):
                fusion = self._new_fusion().fit(members[~asked])
                probabilities[asked] = fusion.predict_proba(members[asked].probabilities)
        else:
            probabilities = self._new_fusion().fit(members).predict_proba(members.probabilities)
        real = self.assignment.real[training]
        return HeldOut(self.assignment.rows[training][real], probabilities[real])

    def _out_of_fold(self, compute: Compute, needed: bool = True) -> OutOfFold:
        """Each training row, predicted by members that lack its fold. Zeros if not `needed`."""
        training = ~self.assignment.mask(self.without)
        rows, folds = self.assignment.rows[training], self.assignment.folds[training]
        probabilities = np.zeros((len(self._members), len(rows), len(self.assignment.task.grades)))
        for fold in self._inner_folds if needed else []:
            own = Folds([fold])
            probabilities[:, folds == fold] = [
                fit.probabilities(own, compute) for fit in self.members(fold)
            ]
        return OutOfFold(probabilities, rows.grades, rows.groups, folds)

    def _new_fusion(self) -> Fusion:
        if self.recipe.meta:
            return self.recipe.fusion.build(meta=self.recipe.meta, seed=self.recipe.members[0].seed)
        return self.recipe.fusion.build()

    @cached_property
    def _learns(self) -> bool:
        """Whether the fusion reads out-of-fold probabilities. One member needs no weight."""
        return self._new_fusion().learns_from(len(self.recipe.members))

    @cached_property
    def _members(self) -> list[tuple[MemberRecipe, Search | None]]:
        """Each member's recipe, and the one search that serves all its fits in this ensemble."""
        recipes = [
            replace(member, sampler=None) if self.assignment.leaky else member  # sampled already
            for member in self.recipe.members
        ]
        return [(r, r.tuning and Search(r, self.assignment, self.without)) for r in recipes]

    @property
    def _inner_folds(self) -> list[int]:
        return [fold for fold in self.assignment.fold_ids if fold not in self.without]
