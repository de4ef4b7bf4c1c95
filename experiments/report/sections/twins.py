"""A study's models under the paper's protocol, each beside its twin under an honest one."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import pandas as pd

REPRODUCED = "reproduced"
HONEST = {"site": "at a new site", "rock": "on a new rock", "case": "on a held-out case"}


@dataclass(frozen=True, eq=False)
class Twins:
    sides: dict[str, pd.DataFrame]
    """Rows of `Findings.table` by model, under titles for a reader. The paper's side is first."""

    @classmethod
    def of(cls, table: pd.DataFrame) -> Self:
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
        rows = pd.concat(self.sides.values())
        rows = rows[~rows.index.duplicated()]
        order = {model: paper_order(name) for model, name in rows["paper_name"].items()}
        rows = rows.loc[sorted(order, key=lambda model: (order[model], model))]
        names = rows["paper_name"].mask(rows["paper_name"] == "", rows.index.to_series())
        rows = rows[rows["published"].notna() | ~names.isin(names[rows["published"].notna()])]
        names = names[rows.index]
        single = (rows["fusion"] == "none") & (rows["paper_name"] != "")
        names = names.mask(single, names + " (" + rows["learner"] + ")")
        return rows.assign(label=names.mask(names.duplicated(keep=False), rows.index.to_series()))

    def beside(self, metric: str, models: pd.DataFrame) -> pd.DataFrame:
        """One metric of some of `models`, by label, with a column for each side."""
        columns = {title: rows[metric] for title, rows in self.sides.items()}
        return pd.DataFrame(columns, models.index).set_axis(models["label"])


def paper_order(name: str) -> tuple:
    """A key that puts `clf2` before `clf10`, and a model that the paper lacks last."""
    numbered = re.fullmatch(r"(\D*)(\d*)", name)
    word, number = numbered.groups() if numbered else (name, "")
    return not name, word.casefold(), int(number or 0)


def prefixed(table: pd.DataFrame, prefix: str) -> pd.DataFrame:
    """The metrics such as `weight.rf` that these rows have, without their prefix."""
    found = table.loc[:, table.columns.str.startswith(f"{prefix}.")].dropna(axis=1, how="all")
    return found.rename(columns=lambda name: name.removeprefix(f"{prefix}."))


def gain(rows: pd.DataFrame) -> pd.Series:
    """Each model's accuracy less that of its best member alone, if the sweep has them all."""
    setting = ["sampler", "features", "tuning"]
    alone = rows[rows["fusion"] == "none"].pivot_table("accuracy", setting, "learner")
    members = prefixed(rows, "weight").notna()
    scores = alone.reindex(pd.MultiIndex.from_frame(rows[setting]), columns=members.columns)
    best = scores.set_axis(rows.index).where(members, 0).max(axis=1, skipna=False)
    return rows["accuracy"] - best
