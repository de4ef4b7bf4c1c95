"""Fitting a recipe in this process, with the jobs that a sweep runs in its workers."""

import warnings
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from rockburst.cases.groups import rocks
from rockburst.cases.rows import Rows, group_folds
from rockburst.evaluation.ensemble import Ensemble
from rockburst.evaluation.fits import Job
from rockburst.evaluation.splits import Folds, Split
from rockburst.learning.recipe import Recipe
from rockburst.model.fitted import Model
from rockburst.task.definition import Task
from rockburst.task.measurements import Measurements

MIN_SITES = 3
"""A fusion that is tested at one site needs two more: one to learn from and one to predict."""


class Training:
    """A fitted recipe. The further fits that calibrate its plan are made when it is asked for.

    Args:
        task: What the inputs and the grades mean.
        recipe: What to fit.
        rows: The cases, whose groups are their sites.
        sites: The name of each row's site.
        folds: Into how many folds the sites are split.
    """

    def __init__(
        self, task: Task, recipe: Recipe, rows: Rows, sites: np.ndarray, folds: int
    ) -> None:
        self._results: dict[str, Any] = {}
        self._site_count = len(np.unique(rows.groups))
        groups = rows.groups
        if self._site_count < MIN_SITES:
            groups = rocks(task, rows.inputs)
        if len(np.unique(groups)) < MIN_SITES:
            groups = np.arange(len(rows))
        split = Split(
            task, rows, group_folds(groups, folds, [0, 0]), sites, np.ones(len(rows), bool)
        )
        self._ensemble = Ensemble(recipe, split, Folds(), first=False)
        self._forecaster = self._ensemble.forecaster(self._compute)

    def predict_proba(self, inputs: np.ndarray) -> np.ndarray:
        """Give the probability of each grade, for an array of the task's inputs."""
        return self._forecaster.predict_proba(inputs)

    @cached_property
    def model(self) -> Model:
        """The model, with its plan and range calibrated on held-out folds."""
        if self._site_count < MIN_SITES:
            warnings.warn(
                f"These cases have {self._site_count} site(s), and holding sites out takes "
                f"{MIN_SITES}. The plan and the range are calibrated within those sites, so they "
                "promise too much for a new one.",
                stacklevel=2,
            )
        recipe, split = self._ensemble.recipe, self._ensemble.split
        cases = split.table.assign(
            grade=split.rows.grades, site=pd.Series(split.sites).astype(str), source=""
        )
        held_out = self._ensemble.held_out(self._compute)
        return Model.unlogged(split.task, recipe, self._forecaster, cases, held_out)

    def _compute(self, job: Job) -> Any:
        """Run a fitting job, and any that it needs, unless its result is already cached."""
        if job.key not in self._results:
            self._results[job.key] = job(self._compute)
        return self._results[job.key]


@dataclass(frozen=True)
class Calibrated:
    """Stands in for a `Training` where the whole model is at hand, as a loaded one is."""

    model: Model

    def predict_proba(self, inputs: np.ndarray) -> np.ndarray:
        """Give the probability of each grade, for an array of the task's inputs."""
        return self.model.probabilities(Measurements.exact(inputs))
