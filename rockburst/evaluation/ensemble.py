"""A whole recipe fitted without some folds: its members, their fusion, and its calibration."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from rockburst.evaluation.fits import Compute, Fit, Search
from rockburst.evaluation.splits import Folds, Split
from rockburst.learning.fusion import Fusion, OutOfFold
from rockburst.learning.recipe import MemberRecipe, Recipe
from rockburst.model.caution import cases_needed
from rockburst.model.forecaster import Forecaster
from rockburst.model.held_out import HeldOut
from rockburst.task.digest import digest

CALIBRATION_ROWS = 100


@dataclass(frozen=True, eq=False)
class Trained:
    """The result of fitting one `Ensemble`."""

    fusion: Fusion | None
    """Kept only if it is to be served."""
    probabilities: np.ndarray
    """For the rows that the ensemble was fitted without."""
    permuted: np.ndarray | None
    """The fused `Fitted.permuted`, if the members have it."""
    held_out: HeldOut | None
    """The answers on which its plan and range are calibrated.

    None if it is not calibrated, or if it holds out no fold. In that case it is calibrated on the
    tested ensembles' answers, which this job need not wait for.
    """


@dataclass(frozen=True, eq=False)
class Ensemble:
    """A job that fits a recipe's fusion, predicts the held-out folds, and gives a `Trained`.

    Its inner folds are the split's own, so that ensembles share their members' fits.
    """

    recipe: Recipe
    split: Split
    without: Folds
    """The folds that it holds out and predicts."""
    first: bool
    """Whether this is the first split, from which the served model comes."""

    @cached_property
    def key(self) -> str:
        """A hash of all that this job's result depends on, under which it is cached."""
        fitted, folds = replace(self.recipe, caution={}), sorted(self.without)
        return digest("ensemble", fitted, self.split, folds, self.first, self._calibration_rows)

    @property
    def calibrates(self) -> bool:
        """Whether it gives a plan and a range.

        Under the papers' protocol, the repeats after the first only show the spread of the scores.
        """
        return self.first or not self.split.leaky

    @property
    def has_meta_model(self) -> bool:
        """Whether it fits a meta-model, which is slow enough to be a job of its own."""
        return self.recipe.meta is not None

    @property
    def served(self) -> bool:
        """Whether this is the ensemble that becomes the run's model."""
        return self.first and self.without == self.split.unused

    def members(self, *inner: int) -> list[Fit]:
        """List one fit for each member. Given an inner fold, list the fits that predict it."""
        without = self.split.nested(self.without, Folds(inner)) if inner else self.without
        permutes = self.first and len(without) == 1 and without <= set(self.split.tests)
        final = self.served and not inner
        return [
            Fit(recipe, self.split, without, search, permutes and not (search and inner), final)
            for recipe, search in self._members
        ]

    def fits(self) -> list[Fit]:
        """List the member fits that this ensemble needs.

        The served ensemble is calibrated on the answers of the tested ones, whose fits are not
        listed here.
        """
        needs_inner_fits = self._learns or (self.calibrates and self.without)
        inner = self.split.inner_folds(self.without) if needs_inner_fits else []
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
            self.held_out(compute) if self.calibrates and self.without else None,
        )

    def forecaster(self, compute: Compute) -> Forecaster:
        """Fit the members and the fusion, to be used in this process."""
        members = [replace(fit, final=True).member(compute)[0] for fit in self.members()]
        return Forecaster(list(members), self.fusion(compute))

    def fusion(self, compute: Compute) -> Fusion:
        """Fit the fusion on the members' out-of-fold probabilities for the training rows."""
        return self.fusion_fitter(compute)()

    def fusion_fitter(self, compute: Compute) -> Callable[[], Fusion]:
        """Give a function that fits the fusion. It holds its own data, so it can be stored."""
        return partial(self._new_fusion().fit, self._out_of_fold(compute, needed=self._learns))

    def held_out(self, compute: Compute) -> HeldOut:
        """Predict the real training rows, each by the recipe as it was fitted without that row."""
        split = self.split
        probabilities = np.full((len(split.rows), len(split.task.grades)), np.nan)
        if self.without:
            probabilities[self._inner_rows] = self._cross_fitted(self._out_of_fold(compute))
        else:  # These are the answers by which the recipe is scored.
            for fold in split.tests:
                test = replace(self, without=Folds([fold]))
                probabilities[split.folds == fold] = (
                    compute(test).probabilities
                    if self._learns
                    else test._tested(test.fusion(compute), compute)
                )
        known = split.real & ~np.isnan(probabilities[:, 0])
        return HeldOut(split.rows[known], probabilities[known])

    def _cross_fitted(self, members: OutOfFold) -> np.ndarray:
        """Fuse the out-of-fold probabilities, each row's by a fusion that has not seen that row.

        A fusion that learns could recall its rows, so it is fitted on some inner folds to predict
        others. A meta-model is slow to fit, so that stops once there are enough rows to calibrate
        on. The rows that were not predicted are NaN.
        """
        if not self._learns:
            return self._new_fusion().fit(members).predict_proba(members.probabilities)
        probabilities = np.full(members.probabilities.shape[1:], np.nan)
        inner, real_rows = self._inner_rows, 0
        for training, predicted in self.split.cross_fitting(self.without):
            fusion = self._new_fusion().fit(members[training[inner]])
            asked = predicted[inner]
            probabilities[asked] = fusion.predict_proba(members[asked].probabilities)
            real_rows += np.sum(predicted & self.split.real)
            if self.has_meta_model and real_rows >= self._calibration_rows:
                break
        return probabilities

    def _tested(self, fusion: Fusion, compute: Compute) -> np.ndarray:
        """Fuse the members' probabilities for the held-out folds."""
        return fusion.predict_proba(np.stack([compute(fit).held_out for fit in self.members()]))

    @property
    def _calibration_rows(self) -> int:
        """How many held-out answers are enough to calibrate on."""
        return max(CALIBRATION_ROWS, cases_needed(self.recipe.caution["level"]))

    @cached_property
    def _inner_rows(self) -> np.ndarray:
        """Marks the training rows that an inner fit predicts."""
        inner_folds = Folds(self.split.inner_folds(self.without))
        return self.split.training(self.without) & self.split.mask(inner_folds)

    def _out_of_fold(self, compute: Compute, needed: bool = True) -> OutOfFold:
        """Predict the `_inner_rows` by members that held out their fold. Zeros if not `needed`."""
        split, inner = self.split, self._inner_rows
        rows, folds = split.rows[inner], split.folds[inner]
        probabilities = np.zeros((len(self._members), len(rows), len(split.task.grades)))
        for fold in split.inner_folds(self.without) if needed else []:
            wanted = inner[split.folds == fold]
            probabilities[:, folds == fold] = [
                fit.probabilities(Folds([fold]), compute)[wanted] for fit in self.members(fold)
            ]
        return OutOfFold(probabilities, rows.grades, rows.groups, folds)

    def _new_fusion(self) -> Fusion:
        """Build the recipe's way of combining its members, not yet fitted."""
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
            replace(member, sampler=None) if self.split.leaky else member  # sampled already
            for member in self.recipe.members
        ]
        return [
            (recipe, Search(recipe, self.split, self.without) if recipe.tuning else None)
            for recipe in recipes
        ]
