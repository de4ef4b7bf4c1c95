"""What a sweep found on one dataset, in the shapes that the report's sections read."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import pandas as pd

from experiments.config.point import MODEL_AXES
from experiments.selection.ranking import Bootstrap, Entry, comparable, rung
from experiments.tracking.record import Record
from experiments.tracking.store import Store, task_of
from rockburst.task.definition import Task

RUNGS = {
    "paper": "oversampled, then split at random",
    "clean": "no repeats, oversampled after the split",
    "rock": "each rock on one side",
    "site": "each site on one side",
}
"""The ways to test, from the leakiest to the most honest."""


@dataclass(frozen=True, eq=False)
class Findings:
    store: Store
    dataset: str
    boards: list[Bootstrap]
    """The most honest first."""

    @classmethod
    def of(cls, store: Store, record: Record) -> list[Self]:
        boards: dict[tuple[str, str], list[Bootstrap]] = {}
        for entries in comparable(store.runs(record.runs)):
            tags = entries[0].run.data.tags
            board = Bootstrap.of(store, entries)
            boards.setdefault((tags["dataset"], tags["data_hash"]), []).append(board)
        return [cls(store, name, each) for (name, _), each in boards.items()]

    @property
    def winner(self) -> Entry:
        return self.boards[0].entries[0]

    @cached_property
    def task(self) -> Task:
        return task_of(self.store, self.winner.run)

    @cached_property
    def table(self) -> pd.DataFrame:
        """One row for each model on each board, with its mean metrics over seeds."""
        rows = [
            {metric: entry.mean(metric) for metric in entry.run.data.metrics}
            | {axis: entry.run.data.params[axis] for axis in MODEL_AXES}
            | {
                "model": entry.name,
                "board": number,
                "rung": rung(entry.run),
                "paper_name": entry.run.data.tags.get("paper_name", ""),
                "published": float(entry.run.data.tags.get("paper_accuracy", "nan")),
                "entry": entry,
            }
            for number, board in enumerate(self.boards)
            for entry in board.entries
        ]
        return pd.DataFrame(rows)

    @cached_property
    def honest(self) -> str | None:
        """The rung that stands beside the paper's: a new site, unless the cases name none."""
        return next((name for name in ("site", "rock") if name in set(self.table["rung"])), None)

    @cached_property
    def twins(self) -> dict[str, pd.DataFrame]:
        """The rows of the paper's protocol and of the honest one, under titles for a reader."""
        titles = {"paper": "reproduced", "site": "at a new site", "rock": "on a new rock"}
        return {
            titles[name]: rows.drop_duplicates("model").set_index("model")
            for name in ("paper", self.honest)
            if name and len(rows := self.table[self.table["rung"] == name])
        }

    def stored(self, entry: Entry, name: str) -> pd.DataFrame:
        """One of the tables that each run logs, for all of an entry's seeds."""
        return pd.concat([self.store.read_table(run, f"{name}.json") for run in entry.runs])


def prefixed(table: pd.DataFrame, prefix: str) -> pd.DataFrame:
    """The metrics such as `weight.rf` that these rows have, without their prefix."""
    found = table.loc[:, table.columns.str.startswith(f"{prefix}.")].dropna(axis=1, how="all")
    return found.rename(columns=lambda name: name.removeprefix(f"{prefix}."))
