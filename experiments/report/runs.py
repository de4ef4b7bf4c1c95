"""A run as the report reads it: its task, its recipe, its cases and its held-out answers."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from experiments.selection.ranking import Board, Entry, split_of
from experiments.tracking.lookup import live_run
from experiments.tracking.names import key
from experiments.tracking.store import Store, model_of, task_of
from rockburst.errors import UserError
from rockburst.learning.recipe import Recipe
from rockburst.model.fitted import Model
from rockburst.store.loading import open_model
from rockburst.task.definition import Task


@dataclass(frozen=True, eq=False)
class StoredRun:
    """One row of a leaderboard, with the files that its runs logged. Each is read once."""

    store: Store
    entry: Entry

    @property
    def name(self) -> str:
        """Its name on the leaderboard."""
        return self.entry.name

    @property
    def params(self) -> dict[str, str]:
        """The params that it logged to MLflow."""
        return self.entry.run.data.params

    @property
    def made_elsewhere(self) -> bool:
        """Whether only its probabilities were logged, so that it has no recipe and no model."""
        return self.entry.made_elsewhere

    @property
    def split(self) -> str:
        """The way in which its cases were split for the test, such as `site`."""
        return split_of(self.entry.run)

    @cached_property
    def task(self) -> Task:
        """What its table means."""
        return task_of(self.store, self.entry.run)

    @cached_property
    def recipe(self) -> Recipe:
        """How its model was fitted."""
        return Recipe.from_dict(self.store.read_json(self.entry.run, "recipe.json"))

    @cached_property
    def rows(self) -> pd.DataFrame:
        """Every row of its dataset, repeats included."""
        return self.store.read_table(self.entry.run, "cases.json")

    @cached_property
    def cases(self) -> pd.DataFrame:
        """The rows of its dataset that repeat no other."""
        return self.rows[~self.rows["repeat"]].reset_index(drop=True)

    @cached_property
    def tests(self) -> list[pd.DataFrame]:
        """Its held-out answers: one table for each split and seed, from the lowest seed."""
        runs = sorted(self.entry.runs, key=lambda run: run is not self.entry.run)
        tables = (self.store.read_table(run, "predictions.json") for run in runs)
        return [test for table in tables for _, test in table.groupby("repeat")]

    def forecasts(self, test: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """Give the true grades, (cases,), and the probabilities, (cases, grades), of a test."""
        return test["truth"].to_numpy(), test[list(self.task.probability_names)].to_numpy(float)

    def metric(self, name: str) -> float:
        """Give a metric's mean over seeds, or NaN if it was not logged."""
        return self.entry.mean(key(name))

    def label(self, feature: str) -> str:
        """Name a feature for a reader, with its unit."""
        quantity = self.task[feature]
        return f"{quantity.label} ({quantity.unit})" if quantity.unit else quantity.label

    def load_model(self) -> Model:
        """Load the model that it logged."""
        # A run that a search returned does not always list its model, so it is read again.
        run = live_run(self.store, self.entry.run.info.run_id)
        model_id = model_of(run) if run else None
        if not model_id:
            raise UserError(f"The model of {self.name} has been deleted.")
        return open_model(f"models:/{model_id}").model


@dataclass(frozen=True, eq=False)
class ReportedRun(StoredRun):
    """The one run that a report describes in detail."""

    board: Board
    role: str
    """The title of its chapter, such as "The winner"."""
    standing: str
    """Sentences on its rank, and on what promotion made of it."""
    corrected: dict[str, float]
    """Its `rps` and `accuracy`, less the luck of having been chosen. Empty if it was not."""
