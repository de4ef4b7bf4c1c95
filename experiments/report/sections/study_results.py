"""A study's models under the paper's protocol, each beside itself under an honest one."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import pandas as pd

from experiments.config.point import MODEL_AXES
from experiments.selection.ranking import Board, split_of

REPRODUCED = "reproduced"
HONEST = {"site": "at a new site", "rock": "on a new rock", "case": "on a held-out case"}


@dataclass(frozen=True, eq=False)
class StudyResults:
    """A study's scores under the paper's protocol, and under the most honest one that it ran."""

    by_test: dict[str, pd.DataFrame]
    """By each test's title for a reader, its rows of `model_table`. The paper's test is first."""

    @classmethod
    def of(cls, table: pd.DataFrame) -> Self:
        """Pick the two tests from the rows of `model_table`."""
        splits = dict(list(table.groupby("split")))
        honest = [name for name in HONEST if name in splits][:1]
        titles = {"paper": REPRODUCED} | {name: HONEST[name] for name in honest}
        return cls(
            {
                title: splits[name].drop_duplicates("model").set_index("model")
                for name, title in titles.items()
                if name in splits
            }
        )

    @cached_property
    def models(self) -> pd.DataFrame:
        """The paper's models in its order, without their feature subsets, each with a `label`."""
        rows = pd.concat(self.by_test.values())
        rows = rows[~rows.index.duplicated()]
        order = {model: paper_order(name) for model, name in rows["paper_name"].items()}
        rows = rows.loc[sorted(order, key=lambda model: (order[model], model))]
        own_names, published = rows.index.to_series(), rows["published"].notna()
        names = rows["paper_name"].mask(rows["paper_name"] == "", own_names)
        # A model's feature subsets share its name, and only the model has a published score.
        rows = rows[published | ~names.isin(names[published])]
        names = names[rows.index]
        single = (rows["fusion"] == "none") & (rows["paper_name"] != "")
        names = names.mask(single, names + " (" + rows["learner"] + ")")
        return rows.assign(label=names.mask(names.duplicated(keep=False), own_names))

    def beside(self, metric: str, models: pd.DataFrame) -> pd.DataFrame:
        """Tabulate one metric of some of `models`, by label, with a column for each test."""
        columns = {title: rows[metric] for title, rows in self.by_test.items()}
        return pd.DataFrame(columns, models.index).set_axis(models["label"])


def model_table(boards: list[Board]) -> pd.DataFrame:
    """Tabulate the sweep's models on every board, with their axes and their mean metrics."""
    return pd.DataFrame(
        {metric: entry.mean(metric) for metric in entry.run.data.metrics}
        | {axis: entry.run.data.params[axis] for axis in MODEL_AXES}
        | {
            "model": entry.name,
            "split": split_of(entry.run),
            "paper_name": entry.run.data.tags.get("paper_name", ""),
            "published": float(entry.run.data.tags.get("paper_accuracy", "nan")),
            "entry": entry,
        }
        for board in boards
        for entry in board.entries
        if not entry.made_elsewhere
    )


def paper_order(name: str) -> tuple:
    """Give a sort key that puts `clf2` before `clf10`, and a model with no paper name last."""
    numbered = re.fullmatch(r"(\D*)(\d*)", name)
    word, number = numbered.groups() if numbered else (name, "")
    return not name, word.casefold(), int(number or 0)


def prefixed(table: pd.DataFrame, prefix: str) -> pd.DataFrame:
    """Select the metrics with this prefix, such as `weight.rf`, and name them without it."""
    found = table.loc[:, table.columns.str.startswith(f"{prefix}.")].dropna(axis=1, how="all")
    return found.rename(columns=lambda name: name.removeprefix(f"{prefix}."))


def gain(rows: pd.DataFrame) -> pd.Series:
    """Give each model's accuracy less its best member's, or NaN if a member had no run alone."""
    setting = [axis for axis in MODEL_AXES if axis not in ("learner", "fusion")]
    alone = rows[rows["fusion"] == "none"].pivot_table("accuracy", setting, "learner")
    members = prefixed(rows, "weight").notna()
    scores = alone.reindex(pd.MultiIndex.from_frame(rows[setting]), columns=members.columns)
    best = scores.set_axis(rows.index).where(members, 0).max(axis=1, skipna=False)
    return rows["accuracy"] - best
