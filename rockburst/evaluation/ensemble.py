"""A whole recipe fitted without some folds: its members, their fusion, and its calibration."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rockburst.evaluation.fits import Compute, Fit, Search
from rockburst.evaluation.protocols import Assignment, Folds
from rockburst.learning.fusion import Fusion, OutOfFold
from rockburst.learning.recipe import MemberRecipe, Recipe
from rockburst.model.caution import cases_needed
from rockburst.model.held_out import HeldOut
from rockburst.task.digest import digest

CALIBRATION_ROWS = 100


@dataclass(frozen=True, eq=False)
class Trained:
    fusion: Fusion | None
    """Kept only if it is to be served."""
    probabilities: np.ndarray
    """For the rows that the ensemble was fitted without."""
    permuted: np.ndarray | None
    """The fused `Fitted.permuted`, if the members have it."""
    held_out: HeldOut | None
    """What caution is calibrated on. None if the ensemble is not `cautious`, or lacks no fold:
    then it is the tested ensembles' answers, which this job need not wait for."""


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
        return digest(
            "ensemble", fitted, self.assignment, sorted(self.without), self.first, self._enough
        )

    @property
    def cautious(self) -> bool:
        """The papers' further splits only show the spread of their scores, and skip caution."""
        return self.first or not self.assignment.leaky

    @property
    def costly(self) -> bool:
        """Whether it is worth a job of its own and a place in the cache, as a meta-model is."""
        return self.recipe.meta is not None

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
        """Those of its own. The served ensemble also needs those of the tested ones."""
        inner = self._inner_folds if self._learns or (self.cautious and self.without) else []
        return [*self.members(), *(fit for fold in inner for fit in self.members(fold))]

    def __call__(self, compute: Compute) -> Trained:
        fusion, members = self.fusion(compute), self.members()
        permuted = None
        if members[0].permutes:
            each = np.stack([compute(fit).permuted for fit in members])
            fused = fusion.predict_proba(each.reshape(len(each), -1, each.shape[-1]))
            permuted = fused.reshape(each.shape[1:])
        return Trained(
            fusion if self.served else None,
            self._tested(fusion, compute) if self.without else np.empty(0),
            permuted,
            self.held_out(compute) if self.cautious and self.without else None,
        )

    def fusion(self, compute: Compute) -> Fusion:
        return self._new_fusion().fit(self._out_of_fold(compute, needed=self._learns))

    def held_out(self, compute: Compute) -> HeldOut:
        """Real training rows, with probabilities from a recipe that was fitted without them."""
        assignment, training = self.assignment, ~self.assignment.mask(self.without)
        probabilities = np.full((len(training), len(assignment.task.grades)), np.nan)
        if not self.without:  # These are the answers by which the recipe is scored.
            for fold in self._inner_folds:
                test = replace(self, without=Folds([fold]))
                probabilities[assignment.folds == fold] = (
                    compute(test).probabilities
                    if self._learns
                    else test._tested(test.fusion(compute), compute)
                )
        else:
            probabilities[training] = self._cross_fitted(self._out_of_fold(compute), training)
        known = assignment.real & ~np.isnan(probabilities[:, 0])
        return HeldOut(assignment.rows[known], probabilities[known])

    def _cross_fitted(self, members: OutOfFold, training: np.ndarray) -> np.ndarray:
        """Fused probabilities for the training rows, from a fusion that has not seen them.

        A fusion that learns could recall its rows. So one is fitted on half of the inner folds and
        predicts the rest, and a second does the reverse. A meta-model is costly, so its second is
        left out, and those rows are NaN, if the first gives enough rows to calibrate on.
        """
        if not self._learns:
            return self._new_fusion().fit(members).predict_proba(members.probabilities)
        probabilities = np.full(members.probabilities.shape[1:], np.nan)
        half = np.isin(members.folds, self._inner_folds[::2])
        for asked in (half, ~half):
            fusion = self._new_fusion().fit(members[~asked])
            probabilities[asked] = fusion.predict_proba(members[asked].probabilities)
            if self.costly and np.sum(asked & self.assignment.real[training]) >= self._enough:
                break
        return probabilities

    def _tested(self, fusion: Fusion, compute: Compute) -> np.ndarray:
        return fusion.predict_proba(np.stack([compute(fit).held_out for fit in self.members()]))

    @property
    def _enough(self) -> int:
        return max(CALIBRATION_ROWS, cases_needed(self.recipe.caution["level"]))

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
        return [
            (r, Search(r, self.assignment, self.without) if r.tuning else None) for r in recipes
        ]

    @property
    def _inner_folds(self) -> list[int]:
        return [fold for fold in self.assignment.fold_ids if fold not in self.without]
