"""A whole recipe fitted without some folds: its members, their fusion and its caution."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rockburst.digest import digest
from rockburst.evaluation.fits import Fit, Run
from rockburst.evaluation.protocols import Assignment
from rockburst.fusion import Fusion, OutOfFold
from rockburst.model.answer import Head, by_grade
from rockburst.model.caution import calibrate
from rockburst.recipe import Recipe
from rockburst.schema import GRADES

Folds = frozenset[int]
Columns = dict[str, np.ndarray]


@dataclass(frozen=True, eq=False)
class Blend:
    """As a job, it gives its answers for the folds that it lacks."""

    recipe: Recipe
    assignment: Assignment
    without: Folds
    first: bool
    """Whether this is the first assignment, from which the served model comes."""

    @cached_property
    def key(self) -> str:
        return digest("blend", self.recipe, self.assignment.key, sorted(self.without), self.first)

    @property
    def cautious(self) -> bool:
        """The papers' further splits only show the spread of their scores, and skip caution."""
        return self.first or not self.assignment.leaky

    def members(self, *also: int) -> list[Fit]:
        """The fits of its members, which may lack an inner fold too."""
        assignment, without = self.assignment, self.without | set(also)
        final, sampled_already = self.first and without == assignment.unused, assignment.leaky
        return [
            Fit(
                replace(member, sampler=None) if sampled_already else member,
                assignment,
                without,
                final,
            )
            for member in self.recipe.members
        ]

    def fits(self) -> list[Fit]:
        return [*self.members(), *(fit for fold in self._inner() for fit in self.members(fold))]

    def __call__(self, run: Run) -> Columns:
        if self.cautious:
            return self.answers(self.head(run), run)
        probabilities = self._fusion(run)[0].predict_proba(self._held_out(run))
        return by_grade(probabilities) | {"grade": probabilities.argmax(axis=1)}

    def answers(self, head: Head, run: Run) -> Columns:
        return head.answer(self._held_out(run)).columns()

    def head(self, run: Run) -> Head:
        fusion, held = self._fusion(run)
        real = self.assignment.real[~self.assignment.mask(self.without)]
        basis = fusion.basis(held.probabilities[:, real])
        return Head(fusion, calibrate(basis, held.grades[real], **self.recipe.caution))

    def _fusion(self, run: Run) -> tuple[Fusion, OutOfFold]:
        """The fusion fitted on the other folds, each predicted by members that lack it too."""
        folds, train = self.assignment.folds, ~self.assignment.mask(self.without)
        probabilities = np.zeros((len(self.recipe.members), len(train), len(GRADES)))
        for fold in self._inner():
            own = folds[self.assignment.mask(self.without | {fold})] == fold
            probabilities[:, folds == fold] = self._held_out(run, fold)[:, own]
        rows = self.assignment.rows[train]
        held = OutOfFold(probabilities[:, train], rows.grades, rows.groups, folds[train])
        return self._new_fusion().fit(held), held

    def _new_fusion(self) -> Fusion:
        if self.recipe.meta:
            return self.recipe.fusion.build(meta=self.recipe.meta, seed=self.recipe.members[0].seed)
        return self.recipe.fusion.build()

    def _held_out(self, run: Run, *also: int) -> np.ndarray:
        return np.stack([run(fit)[0].held_out for fit in self.members(*also)])

    def _inner(self) -> list[int]:
        """The inner folds, if anything reads the members' predictions for them."""
        several = len(self.recipe.members) > 1 or self.recipe.meta is not None
        read = self.cautious or (several and self._new_fusion().learns)
        return [fold for fold in self.assignment.fold_ids if read and fold not in self.without]
