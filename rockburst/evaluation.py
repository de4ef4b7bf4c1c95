"""Scoring a recipe on held-out folds, and fitting the head of the model that is served."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from rockburst.caution import calibrate, check_level
from rockburst.digest import digest
from rockburst.errors import Inapplicable
from rockburst.fits import Fit, Fitted, Run, pack
from rockburst.fusion import Fusion, OutOfFold
from rockburst.head import GRADED, Head
from rockburst.protocols import Assignment
from rockburst.recipe import MemberRecipe, Recipe
from rockburst.reversals import GRID, reversal_scores
from rockburst.schema import GRADES, INPUTS, PROBABILITIES
from rockburst.scores import caution_scores, forecast_scores, rps

Folds = frozenset[int]
CHECKED = slice(None, None, 37)


@dataclass(frozen=True)
class Result:
    metrics: dict[str, float]
    repeats: list[dict[str, float]]
    """The metrics of each fold assignment."""
    predictions: pd.DataFrame
    weights: dict[str, float]
    coefficients: dict[str, float]
    importances: dict[str, float]
    tuned: dict[str, dict[str, Any]]
    trials: list[dict]
    notes: list[str]
    head: bytes
    used: list[bool]
    """Which members the served model needs."""
    check: dict[str, list]
    """A few `inputs`, and the `probabilities` that the served model must give for them."""


@dataclass(frozen=True, eq=False)
class Evaluation:
    recipe: Recipe
    assignments: list[Assignment]

    @cached_property
    def key(self) -> str:
        folds = [(a.content(frozenset()), a.folds, a.real) for a in self.assignments]
        return digest("evaluation", self.recipe, folds, self.assignments[0].sites.tolist())

    @cached_property
    def finals(self) -> list[Fit]:
        """The fits of the served members."""
        return self._fits(self.assignments[0], self.assignments[0].unused)

    def fits(self) -> list[Fit]:
        """Every fit that the evaluation will ask for."""
        fits = list(self.finals)
        for assignment in self.assignments:
            parts = {frozenset([test]) for test in assignment.tests}
            if self._nested(assignment):
                parts |= {part | {other} for part in parts for other in assignment.fold_ids}
            for without in sorted(parts, key=sorted):
                fits += self._fits(assignment, without)
        return fits

    def check(self) -> None:
        """Say at once if the recipe cannot take these rows."""
        first = self.assignments[0]
        for learner in [member.learner for member in self.recipe.members] + [self.recipe.meta]:
            if learner and learner.max_cases and len(first.rows) > learner.max_cases:
                raise Inapplicable(
                    f"{learner.name} takes up to {learner.max_cases:,} cases, "
                    f"not {len(first.rows):,}"
                )
        for assignment in filter(self._cautious, self.assignments):
            fewest = min(np.sum(assignment.real & (assignment.folds != t)) for t in first.tests)
            check_level(self.recipe.caution["level"], int(fewest))

    def __call__(self, run: Run) -> Result:
        first, names = self.assignments[0], [m.learner.name for m in self.recipe.members]
        final: list[Fitted] = [run(fit)[0] for fit in self.finals]
        head = self._head(first, first.unused, run)
        tables = [
            self._test(assignment, run, head).assign(repeat=repeat)
            for repeat, assignment in enumerate(self.assignments)
        ]
        repeats = [
            score_predictions(table) | {"frequency_rps": float(table["frequency_rps"].mean())}
            for table in tables
        ]
        trained = head.fusion.predict_proba(np.stack([fitted.trained for fitted in final]))
        truth = first.rows.grades[~first.mask(first.unused)]
        grid = head.answer(np.stack([fitted.grid for fitted in final]))
        notes = {note for assignment in self.assignments for note in assignment.notes}
        notes |= {note for fit in self.fits() for note in run(fit)[0].notes}
        shares = pd.DataFrame([fitted.importances for fitted in final])
        named = list(zip(names, final, strict=True))
        return Result(
            metrics={
                **pd.DataFrame(repeats).mean().to_dict(),
                "train_accuracy": float(np.mean(trained.argmax(axis=1) == truth)),
                "plan_cost": head.caution.cost,
                **reversal_scores(grid),
            },
            repeats=repeats,
            predictions=pd.concat(tables, ignore_index=True),
            weights=dict(zip(names, head.fusion.weights_.tolist(), strict=True)),
            coefficients=head.fusion.coefficients(names),
            importances=(head.fusion.weights_ @ shares).to_dict(),
            tuned={name: fitted.tuned for name, fitted in named if fitted.tuned},
            trials=[{"member": name, **trial} for name, fitted in named for trial in fitted.trials],
            notes=sorted(notes),
            head=pack(head),
            used=head.fusion.used.tolist(),
            check={
                "inputs": GRID[CHECKED].tolist(),
                "probabilities": grid.probabilities[CHECKED].tolist(),
            },
        )

    def _test(self, assignment: Assignment, run: Run, served: Head) -> pd.DataFrame:
        """One row per tested case: what it is, and what a model that never saw it says."""
        rows, size = assignment.rows, len(assignment.rows)
        probabilities, frequencies = np.zeros((2, size, len(GRADES)))
        graded = {name: np.full(size, -1) for name in GRADED}
        for test in assignment.tests:
            without, held = frozenset([test]), assignment.folds == test
            members = self._members(assignment, without, run)
            frequencies[held] = np.bincount(rows.grades[~held], minlength=4) / np.sum(~held)
            if not self._cautious(assignment):
                fusion, _ = self._fusion(assignment, without, run)
                probabilities[held] = fusion.predict_proba(members)
                graded["grade"][held] = probabilities[held].argmax(axis=1)
                continue
            head = served if assignment.leaky else self._head(assignment, without, run)
            answer = head.answer(members)
            probabilities[held] = answer.probabilities
            for name in GRADED:
                graded[name][held] = getattr(answer, name)
        columns = {
            "fold": assignment.folds,
            "site": assignment.sites,
            "real": assignment.real,
            **dict(zip(INPUTS, rows.inputs.T, strict=True)),
            "truth": rows.grades,
            **dict(zip(PROBABILITIES, probabilities.T, strict=True)),
            **graded,
            "rps": rps(rows.grades, probabilities),
            "frequency_rps": rps(rows.grades, frequencies),
        }
        tested = assignment.mask(frozenset(assignment.tests))
        return pd.DataFrame({name: values[tested] for name, values in columns.items()})

    def _head(self, assignment: Assignment, without: Folds, run: Run) -> Head:
        fusion, held = self._fusion(assignment, without, run)
        real = assignment.real[~assignment.mask(without)]
        basis = fusion.basis(held.probabilities[:, real])
        return Head(fusion, calibrate(basis, held.grades[real], **self.recipe.caution))

    def _fusion(self, assignment: Assignment, without: Folds, run: Run) -> tuple[Fusion, OutOfFold]:
        """The fusion fitted on the other folds, each predicted by members that lack it too."""
        train = ~assignment.mask(without)
        probabilities = np.zeros((len(self.recipe.members), len(train), len(GRADES)))
        for fold in set(assignment.fold_ids) - without if self._nested(assignment) else ():
            own = assignment.folds[assignment.mask(without | {fold})] == fold
            members = self._members(assignment, without | {fold}, run)
            probabilities[:, assignment.folds == fold] = members[:, own]
        rows = assignment.rows[train]
        held = OutOfFold(probabilities[:, train], rows.grades, rows.groups, assignment.folds[train])
        return self._new_fusion().fit(held), held

    def _new_fusion(self) -> Fusion:
        if self.recipe.meta:
            return self.recipe.fusion.build(meta=self.recipe.meta, seed=self.recipe.members[0].seed)
        return self.recipe.fusion.build()

    def _members(self, assignment: Assignment, without: Folds, run: Run) -> np.ndarray:
        return np.stack([run(fit)[0].held_out for fit in self._fits(assignment, without)])

    def _fits(self, assignment: Assignment, without: Folds) -> list[Fit]:
        final = assignment is self.assignments[0] and without == assignment.unused
        return [_fit(assignment, member, without, final) for member in self.recipe.members]

    def _cautious(self, assignment: Assignment) -> bool:
        """The papers' further splits only show the spread of their scores, and skip caution."""
        return not assignment.leaky or assignment is self.assignments[0]

    def _nested(self, assignment: Assignment) -> bool:
        """Whether anything reads the members' inner predictions."""
        several = len(self.recipe.members) > 1 or self.recipe.meta is not None
        return self._cautious(assignment) or (several and self._new_fusion().learns)


def score_predictions(table: pd.DataFrame) -> dict[str, float]:
    """The metrics of one fold assignment, with its folds pooled."""
    truth = table["truth"].to_numpy()
    scores = forecast_scores(truth, table[list(PROBABILITIES)].to_numpy())
    cautious = table.reindex(columns=GRADED[1:], fill_value=-1).to_numpy().T
    return scores | caution_scores(truth, *cautious) if cautious.min() >= 0 else scores


def _fit(assignment: Assignment, member: MemberRecipe, without: Folds, final: bool) -> Fit:
    sampled_already = assignment.leaky
    return Fit(
        replace(member, sampler=None) if sampled_already else member, assignment, without, final
    )
