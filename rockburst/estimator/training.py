"""A recipe fitted in this process, by the code that a sweep runs in its workers."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from rockburst.cases.rows import Rows, group_folds
from rockburst.evaluation.ensemble import Ensemble
from rockburst.evaluation.fits import Job
from rockburst.evaluation.splits import Folds, Split
from rockburst.learning.member import fit_member
from rockburst.learning.recipe import Recipe
from rockburst.model.fitted import Model
from rockburst.model.forecaster import Forecaster, Forecasts
from rockburst.task.definition import Task
from rockburst.task.measurements import Measurements


@dataclass(eq=False)
class Training:
    """Probabilities take one fit of each member. The plan takes more, made when it is asked for."""

    task: Task
    recipe: Recipe
    rows: Rows
    sites: np.ndarray
    folds: int
    _results: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        folds = group_folds(self.rows.groups, self.folds, [0, 0])
        if folds.max() < 2:  # With so few sites, calibration can only hold out single cases.
            folds = np.arange(len(folds)) % self.folds
        split = Split(self.task, self.rows, folds, self.sites, np.ones(len(folds), bool))
        self._ensemble = Ensemble(self.recipe, split, Folds(), first=False)
        recipes = [fit.untuned(self._compute).recipe for fit in self._ensemble.members()]
        members: list = [fit_member(self.task, recipe, self.rows)[0] for recipe in recipes]
        self.forecaster: Forecasts = Forecaster(members, self._ensemble.fusion(self._compute))

    def predict_proba(self, inputs: np.ndarray) -> np.ndarray:
        return self.forecaster.predict_proba(inputs)

    @cached_property
    def model(self) -> Model:
        held_out = self._ensemble.held_out(self._compute)
        cases = self.task.decode(self.rows.inputs)
        cases = cases.assign(
            grade=self.rows.grades, site=pd.Series(self.sites).astype(str), source=""
        )
        return Model.unlogged(self.task, self.recipe, self.forecaster, cases, held_out)

    def _compute(self, job: Job) -> Any:
        if job.key not in self._results:
            self._results[job.key] = job(self._compute)
        return self._results[job.key]


@dataclass(frozen=True)
class Finished:
    """Stands in for a `Training` where the model is at hand, as one that was loaded is."""

    model: Model

    def predict_proba(self, inputs: np.ndarray) -> np.ndarray:
        return self.model.probabilities(Measurements.exact(inputs))
