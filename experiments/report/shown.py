"""The run that the report looks at closely, and the files that it logged."""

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
class Shown:
    store: Store
    entry: Entry
    board: Board
    role: str
    """Such as "The winner"."""
    standing: str
    """Its rank, and what promotion made of it."""

    @cached_property
    def task(self) -> Task:
        return task_of(self.store, self.entry.run)

    @cached_property
    def recipe(self) -> Recipe:
        return Recipe.from_dict(self.store.read_json(self.entry.run, "recipe.json"))

    @cached_property
    def rows(self) -> pd.DataFrame:
        """Every row of its dataset, repeats included."""
        return self.store.read_table(self.entry.run, "cases.json")

    @cached_property
    def cases(self) -> pd.DataFrame:
        return self.rows[~self.rows["repeat"]].reset_index(drop=True)

    @cached_property
    def tests(self) -> list[pd.DataFrame]:
        """The out-of-fold answers of each fold assignment and seed, from the lowest seed."""
        runs = sorted(self.entry.runs, key=lambda run: run is not self.entry.run)
        tables = (self.store.read_table(run, "predictions.json") for run in runs)
        return [test for table in tables for _, test in table.groupby("repeat")]

    @property
    def split(self) -> str:
        return split_of(self.entry.run)

    def forecasts(self, test: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """The true grades in a table of answers, and the probabilities that were given."""
        return test["truth"].to_numpy(), test[list(self.task.probability_names)].to_numpy(float)

    def metric(self, name: str) -> float:
        """Its mean over seeds, or NaN if it was not logged."""
        return self.entry.mean(key(name))

    def label(self, feature: str) -> str:
        quantity = self.task[feature]
        return quantity.label + f" ({quantity.unit})" * bool(quantity.unit)


def logged_model(store: Store, entry: Entry) -> Model:
    """The model that the entry's run logged. A search does not always give a run's outputs."""
    run = live_run(store, entry.run.info.run_id)
    if not (model_id := run and model_of(run)):
        raise UserError(f"The model of {entry.name} has been deleted.")
    return open_model(f"models:/{model_id}").model
