"""Scoring a recipe on held-out folds, and collecting what its run and its model need."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from rockburst.errors import Inapplicable
from rockburst.evaluation.ensemble import Ensemble, Trained
from rockburst.evaluation.fits import Compute, Fit, Fitted
from rockburst.evaluation.local import local_notes, local_scores
from rockburst.evaluation.predictions import permutation_importances, predictions, score_predictions
from rockburst.evaluation.splits import Folds, Split
from rockburst.learning.packing import pack
from rockburst.learning.recipe import Recipe
from rockburst.model.caution import check_level
from rockburst.model.held_out import HeldOut
from rockburst.task.digest import digest

CHECKED_ROWS = 12
COMPARED = ("frequency_rps", "rps_without_learning")
"""The columns of the predictions whose means are logged beside the RPS, where they exist."""


@dataclass(frozen=True)
class Result:
    """Everything that a run records of one recipe's test, and of its final model."""

    metrics: dict[str, float]
    repeats: list[dict[str, float]]
    """The metrics of each split."""
    predictions: pd.DataFrame
    """From `predictions.predictions`, for all splits, with the number of each as `repeat`."""
    weights: dict[str, float]
    """Each member's weight in the served model."""
    coefficients: dict[str, float]
    """Those of the served model's meta-model, if it has any."""
    importances: dict[str, float]
    """By feature, the rise in RPS on held-out folds when it is permuted."""
    tuned: dict[str, dict[str, Any]]
    """By member, the parameters that the served model's search chose."""
    trials: list[dict]
    """Every evaluation of those searches, in order."""
    preprocessing: list[dict]
    """For each of the served model's members and steps, what the step kept, dropped and made."""
    notes: list[str]
    fusion: bytes
    """The served model's fusion, packed for storage."""
    held_out: HeldOut
    used: list[bool]
    """Which members the served model needs."""
    check: dict[str, list]
    """A few `inputs`, and the `probabilities` that the served model must give for them."""


@dataclass(frozen=True, eq=False)
class Evaluation:
    """A job that tests a recipe on each split, fits its final model, and gives a `Result`."""

    recipe: Recipe
    splits: list[Split]
    local_cases: tuple[int, ...] = ()
    """Also score each held-out site after this many of its own cases have been logged."""

    @cached_property
    def key(self) -> str:
        """A hash of the recipe and how it is tested, under which the result is cached."""
        sites = self.splits[0].sites.tolist()
        return digest("evaluation", self.recipe, self.splits, sites, self.local_cases)

    @cached_property
    def served(self) -> Ensemble:
        """The ensemble that becomes the run's model."""
        return Ensemble(self.recipe, self.splits[0], self.splits[0].unused, first=True)

    @cached_property
    def tests(self) -> list[list[Ensemble]]:
        """For each split, the ensembles that each hold out one of its test folds."""
        return [
            [Ensemble(self.recipe, each, Folds([test]), first=not repeat) for test in each.tests]
            for repeat, each in enumerate(self.splits)
        ]

    def ensembles(self) -> Iterator[Ensemble]:
        """Give every tested ensemble and then the served one, each once.

        Under the papers' protocol, the first that is tested is also the one that is served.
        """
        yield from (each for tests in self.tests for each in tests if not each.served)
        yield self.served

    def fits(self) -> list[Fit]:
        """List every member fit that the evaluation will ask for, each once."""
        return list({fit.key: fit for each in self.ensembles() for fit in each.fits()}.values())

    def parts(self) -> list[Ensemble]:
        """List the ensembles that are worth a job of their own, because they fit meta-models."""
        return [each for each in self.ensembles() if each.has_meta_model]

    def check(self) -> None:
        """Refuse, before anything is fitted, a recipe that cannot take these rows.

        Raises:
            Inapplicable: There are too many rows for a learner, or no row has a needed input.
            UserError: There are too few rows to calibrate the range.
        """
        first = self.splits[0]
        for learner in [member.learner for member in self.recipe.members] + [self.recipe.meta]:
            if learner and learner.max_cases and len(first.rows) > learner.max_cases:
                raise Inapplicable(
                    f"{learner.name} takes up to {learner.max_cases:,} cases, "
                    f"not {len(first.rows):,}"
                )
        features = self.recipe.members[0].features
        lacking = [name for name in first.task.sources(features) if first.table[name].isna().all()]
        if lacking:
            raise Inapplicable(f"no case has {' or '.join(lacking)}: choose features without it")
        trained = [
            np.sum(each.split.real & each.split.training(each.without))
            for each in self.ensembles()
            if each.calibrates
        ]
        check_level(self.recipe.caution["level"], int(min(trained)))

    def __call__(self, compute: Compute) -> Result:
        trained: dict[str, Trained] = {each.key: compute(each) for each in self.ensembles()}
        tested = [[(each, trained[each.key]) for each in tests] for tests in self.tests]
        first, served = self.splits[0], trained[self.served.key]
        tables = [predictions(pairs).assign(repeat=n) for n, pairs in enumerate(tested)]
        repeats = [
            score_predictions(table, first.task) | table.filter(COMPARED).mean().to_dict()
            for table in tables
        ]
        for repeat, pairs in enumerate(tested if self.local_cases else []):
            repeats[repeat] |= local_scores(pairs, self.local_cases, seed=repeat)
        fusion, held_out = served.fusion, served.held_out or self.served.held_out(compute)
        assert fusion
        fits = {fit.recipe.learner.name: fit for fit in self.served.members()}
        final: list[Fitted] = [compute(fit) for fit in fits.values()]
        searches = {name: compute(fit.search) for name, fit in fits.items() if fit.search}
        caution = held_out.calibrated(**self.recipe.caution)
        probed = fusion.predict_proba(np.stack([fitted.probes for fitted in final]))
        recalled = fusion.predict_proba(np.stack([fitted.trained for fitted in final]))
        truth = first.rows.grades[first.training(first.unused)]
        checked = np.unique(np.linspace(0, len(probed) - 1, CHECKED_ROWS).astype(int))
        notes = {note for split in self.splits for note in split.notes}
        notes |= {note for fit in self.fits() for note in compute(fit).notes}
        notes |= set(local_notes(self.local_cases, repeats[0]))
        return Result(
            metrics={
                **pd.DataFrame(repeats).mean().to_dict(),
                "train_accuracy": float(np.mean(recalled.argmax(axis=1) == truth)),
                **first.probes.scores(caution.answer(probed)),
                **(_papers_importances(final, fusion.weights_) if first.leaky else {}),
            },
            repeats=repeats,
            predictions=pd.concat(tables, ignore_index=True),
            weights=dict(zip(fits, fusion.weights_.tolist(), strict=True)),
            coefficients=fusion.coefficients(list(fits), first.task.grade_names),
            importances=permutation_importances(tested[0]),
            tuned={name: best for name, (best, _) in searches.items() if best},
            trials=[{"member": n, **t} for n, (_, trials) in searches.items() for t in trials],
            preprocessing=[
                {"member": name, **step}
                for name, fitted in zip(fits, final, strict=True)
                for step in fitted.preprocessing
            ],
            notes=sorted(notes),
            fusion=pack(fusion, self.served.fusion_fitter(compute)),
            held_out=held_out,
            used=fusion.used.tolist(),
            check={
                "inputs": _json_rows(first.task.decode(first.probes.inputs[checked])),
                "probabilities": probed[checked].tolist(),
            },
        )


def _papers_importances(members: list[Fitted], weights: np.ndarray) -> dict[str, float]:
    """Average the estimators' own importances by the members' weights, as the papers do."""
    if not all(fitted.importances for fitted in members):
        return {}
    shares = pd.DataFrame([fitted.importances for fitted in members])
    return (weights @ shares).add_prefix("paper_importance.").to_dict()


def _json_rows(table: pd.DataFrame) -> list[list]:
    """Turn a table into lists of plain values, with None for a missing one."""
    return table.astype(object).where(table.notna(), None).to_numpy().tolist()
