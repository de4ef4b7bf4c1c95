"""Scoring a recipe on held-out folds, and fitting the head of the model that is served."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from rockburst.digest import digest
from rockburst.errors import Inapplicable
from rockburst.evaluation.ensemble import Blend
from rockburst.evaluation.fits import Fit, Fitted, Run, pack
from rockburst.evaluation.protocols import Assignment
from rockburst.evaluation.reversals import GRID, reversal_scores
from rockburst.evaluation.scores import caution_scores, forecast_scores, rps
from rockburst.model.answer import GRADED, Head
from rockburst.model.caution import check_level
from rockburst.recipe import Recipe
from rockburst.schema import GRADES, INPUTS, PROBABILITIES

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
        folds = [assignment.key for assignment in self.assignments]
        return digest("evaluation", self.recipe, folds, self.assignments[0].sites.tolist())

    @cached_property
    def served(self) -> Blend:
        return Blend(self.recipe, self.assignments[0], self.assignments[0].unused, first=True)

    @cached_property
    def tests(self) -> list[list[Blend]]:
        """For each assignment, the blends that each lack one of its test folds."""
        return [
            [Blend(self.recipe, each, frozenset([test]), first=not repeat) for test in each.tests]
            for repeat, each in enumerate(self.assignments)
        ]

    def fits(self) -> list[Fit]:
        """Every fit that the evaluation will ask for."""
        blends = [blend for blends in self.tests for blend in blends]
        fits = [*self.served.members(), *(fit for blend in blends for fit in blend.fits())]
        return list(
            {(fit.recipe.learner.name, fit.assignment, fit.without): fit for fit in fits}.values()
        )

    def parts(self) -> list[Blend]:
        """The tests that are worth a job of their own, because each fits a meta-model."""
        blends = [blend for blends in self.tests for blend in blends if self.recipe.meta]
        return [blend for blend in blends if not self._is_served(blend)]

    def check(self) -> None:
        """Say at once if the recipe cannot take these rows."""
        first = self.assignments[0]
        for learner in [member.learner for member in self.recipe.members] + [self.recipe.meta]:
            if learner and learner.max_cases and len(first.rows) > learner.max_cases:
                raise Inapplicable(
                    f"{learner.name} takes up to {learner.max_cases:,} cases, "
                    f"not {len(first.rows):,}"
                )
        trained = [
            np.sum(blend.assignment.real & ~blend.assignment.mask(blend.without))
            for blends in self.tests
            for blend in blends
            if blend.cautious
        ]
        check_level(self.recipe.caution["level"], int(min(trained)))

    def __call__(self, run: Run) -> Result:
        first, names = self.assignments[0], [m.learner.name for m in self.recipe.members]
        final: list[Fitted] = [run(fit)[0] for fit in self.served.members()]
        head = self.served.head(run)
        tables = [
            self._test(blends, run, head).assign(repeat=repeat)
            for repeat, blends in enumerate(self.tests)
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

    def _test(self, blends: list[Blend], run: Run, served: Head) -> pd.DataFrame:
        """One row per tested case: what it is, and what a model that never saw it says."""
        assignment = blends[0].assignment
        rows, size = assignment.rows, len(assignment.rows)
        frequencies = np.zeros((size, len(GRADES)))
        answers = {name: np.zeros(size) for name in PROBABILITIES}
        answers |= {name: np.full(size, -1) for name in GRADED}
        for blend in blends:
            held = assignment.mask(blend.without)
            frequencies[held] = np.bincount(rows.grades[~held], minlength=4) / np.sum(~held)
            if self._is_served(blend):
                given = blend.answers(served, run)
            else:
                given = run(blend) if self.recipe.meta else blend(run)
            for name, values in given.items():
                answers[name][held] = values
        columns = {
            "fold": assignment.folds,
            "site": assignment.sites,
            "real": assignment.real,
            **dict(zip(INPUTS, rows.inputs.T, strict=True)),
            "truth": rows.grades,
            **answers,
            "rps": rps(rows.grades, np.column_stack([answers[name] for name in PROBABILITIES])),
            "frequency_rps": rps(rows.grades, frequencies),
        }
        tested = assignment.mask(frozenset(assignment.tests))
        return pd.DataFrame({name: values[tested] for name, values in columns.items()})

    def _is_served(self, blend: Blend) -> bool:
        """Under the papers' protocol, the model that is tested first is the one served."""
        return blend.first and blend.without == self.served.without


def score_predictions(table: pd.DataFrame) -> dict[str, float]:
    """The metrics of one fold assignment, with its folds pooled."""
    truth = table["truth"].to_numpy()
    scores = forecast_scores(truth, table[list(PROBABILITIES)].to_numpy())
    cautious = table.reindex(columns=GRADED[1:], fill_value=-1).to_numpy().T
    return scores | caution_scores(truth, *cautious) if cautious.min() >= 0 else scores
