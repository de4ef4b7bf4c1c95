"""A dataset: graded rows with their repeats marked and their rocks and sites worked out."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from rockburst.cases import groups
from rockburst.digest import digest
from rockburst.schema import INPUTS
from rockburst.task.definition import Task
from rockburst.task.loading import shipped_task

CASE = [*INPUTS, "grade"]


@dataclass(frozen=True, eq=False)
class Cases:
    name: str
    task: Task
    rows: pd.DataFrame
    """Every row as given: the inputs, `grade` (0 to 3), `source`, `rock_group`, `site`, `repeat`."""
    has_sites: bool

    @cached_property
    def distinct(self) -> pd.DataFrame:
        return self.rows[~self.rows["repeat"]].reset_index(drop=True)

    @cached_property
    def hash(self) -> str:
        return digest(self.rows[CASE].to_numpy(float), self.rows[["site", "source"]].to_csv())


def assemble(name: str, table: pd.DataFrame) -> Cases:
    """Make a dataset of the inputs, `grade`, `source` and, where known, `site`.

    A true `cited` marks a row whose site is only the paper that it was cited from.
    """
    table = table.reset_index(drop=True).reindex(columns=[*CASE, "source", "site", "cited"])
    table = table.astype({**dict.fromkeys(INPUTS, float), "grade": int, "site": object})
    rows = table[[*CASE, "source"]].assign(
        rock_group=groups.rocks(table), repeat=table.duplicated(CASE)
    )
    kept = ~rows["repeat"]
    loose = table["site"].isna() | table["cited"].eq(True)
    rows["site"] = pd.Series(
        groups.sites(
            table["site"][kept], rows["rock_group"][kept].to_numpy(), np.array(loose[kept])
        ),
        index=rows.index[kept],
    )
    rows["site"] = rows.groupby(CASE)["site"].transform("first").astype(str)
    return Cases(name, shipped_task(), rows, has_sites=bool(table["site"].notna().any()))


def conflicts(table: pd.DataFrame) -> pd.DataFrame:
    """The rows whose four inputs also occur with another grade."""
    return table[table.groupby(list(INPUTS))["grade"].transform("nunique") > 1]
