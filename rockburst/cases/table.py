"""A dataset: graded rows with their repeats marked and their rocks and sites worked out."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from rockburst.cases.groups import equal_rows
from rockburst.cases.joining import case_numbers, originals, rocks_and_sites
from rockburst.cases.order import Order, block_numbers
from rockburst.errors import UserError
from rockburst.task.definition import Task
from rockburst.task.digest import digest
from rockburst.task.validation import settle

MAX_CASES = 100_000
ORDER_COLUMNS = ORDER_DRIVE, ORDER_STEP, ORDER_LABEL = "order_drive", "order_step", "order_label"
"""A row's drive, how many rows of that drive are earlier, and its date or chainage as written."""


@dataclass(frozen=True, eq=False)
class Cases:
    """A dataset of graded rows, which knows its repeats, its rocks and its sites."""

    name: str
    task: Task
    rows: pd.DataFrame
    """Every row: the inputs, `grade` (from 0), `source`, `rock_group`, `repeat` and `site`."""
    named_sites: pd.Series
    """Each row's site as it was written, before sites were joined. It may be missing."""
    originals: pd.Series
    """The number of the row that each row repeats, or its own."""
    order: Order | None = None
    """The order that a column of the file gives the rows, if one does."""

    @cached_property
    def distinct(self) -> pd.DataFrame:
        """The rows that repeat no earlier row. Models are trained and tested on these."""
        return self.rows[~self.rows["repeat"]].reset_index(drop=True)

    @property
    def columns(self) -> list[str]:
        """The columns that make a case: the inputs and the grade."""
        return [*self.task.input_names, "grade"]

    @cached_property
    def has_sites(self) -> bool:
        """Whether any row names its site."""
        return bool(self.named_sites.notna().any())

    @property
    def is_ordered(self) -> bool:
        """Whether these are the cases of a forward test, as `in_order` makes them."""
        return ORDER_STEP in self.rows

    @cached_property
    def in_order(self) -> Cases:
        """The same rows for a forward test: drive by drive, and from the earliest.

        Without an `order`, they are taken as they stand. None counts as a repeat, since two quiet
        shifts can be equal. Each row's `site` becomes its block of neighbours, and the rows gain
        the `ORDER_COLUMNS`.
        """
        order = self.order or Order.of_file(len(self.rows))
        steps = order.steps()
        blocks = block_numbers(order.drives, steps) + 1
        rows = self.rows.assign(
            repeat=False,
            site=[f"block-{number:0{len(str(blocks.max()))}}" for number in blocks],
            **dict(zip(ORDER_COLUMNS, (order.drives, steps, order.labels), strict=True)),
        )
        positions = rows.sort_values([ORDER_DRIVE, ORDER_STEP]).index.to_numpy()
        rows = rows.iloc[positions].reset_index(drop=True)
        unnamed = pd.Series(None, rows.index, object)
        return Cases(self.name, self.task, rows, unnamed, rows.index.to_series(), order[positions])

    @cached_property
    def profile(self) -> dict[str, str | int]:
        """What a run and a model record of their cases."""
        sizes = {"cases": len(self.distinct), "sites": self.distinct["site"].nunique()}
        return {"name": self.name, "hash": self.hash, **sizes}

    def unit(self, wanted: str = "site") -> Literal["site", "rock", "case"]:
        """Say what folds can keep apart: the wanted unit if it is known, or the next smaller."""
        if wanted == "site" and self.has_sites:
            return "site"
        return "rock" if wanted != "case" and self.task.rock else "case"

    @cached_property
    def hash(self) -> str:
        """A hash of the rows, their groups and what their values mean.

        Derived features and criteria are left out, so that runs which differ only in those are
        still compared on the same folds.
        """
        task = self.task
        meaning = task.grade_names, [(i.name, i.unit, i.categories) for i in task.inputs]
        columns = ["grade", "site", "rock_group", "source"]
        if self.is_ordered:
            columns += [ORDER_DRIVE, ORDER_STEP]
        labels = self.rows[columns].to_csv(lineterminator="\n")
        return digest(meaning, np.nan_to_num(task.encode(self.rows), nan=np.inf), labels)


def assemble(name: str, task: Task, table: pd.DataFrame, order: Order | None = None) -> Cases:
    """Make a dataset of a table with the task's inputs, `grade` and perhaps `site` and `source`.

    An input that the table lacks is missing in every row. The task of the result is settled: it
    knows which inputs are categories, and which categories there are.
    """
    columns = [*task.input_names, "grade", "source", "site"]
    rows = table.reset_index(drop=True).reindex(columns=columns)
    task = settle(task, rows[list(task.input_names)])
    named = rows.pop("site").astype(object)
    inputs = task.encode(rows)
    rows = rows[["grade", "source"]].astype({"grade": int, "source": object})
    rows = rows.fillna({"source": name})
    kinds = case_numbers(task, inputs, rows)
    count = len(np.unique(kinds))
    if count > MAX_CASES:
        raise UserError(f"{name} has {count:,} distinct cases. The limit is {MAX_CASES:,}.")
    original = originals(task, inputs, rows, kinds)
    kept = original == np.arange(len(rows))
    rock, site = rocks_and_sites(task, inputs[kept], named[kept], rows["source"][kept])
    among_kept = (np.cumsum(kept) - 1)[original]
    rows = rows.assign(rock_group=rock[among_kept], repeat=~kept, site=site[among_kept])
    rows = pd.concat([task.decode(inputs), rows.astype({"site": str, "source": str})], axis=1)
    return Cases(name, task, rows, named, pd.Series(original), order)


def conflicts(task: Task, table: pd.DataFrame) -> list[pd.Index]:
    """List the sets of rows that have the same inputs but not the same grade."""
    kinds = equal_rows(task.encode(table))
    mixed = (table["grade"].groupby(kinds).transform("nunique") > 1).to_numpy()
    return [rows.index for _, rows in table[mixed].groupby(kinds[mixed])]
