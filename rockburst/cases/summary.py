"""What a user is told about a dataset: its size, and what was joined or counted as a repeat."""

from collections.abc import Iterator

import pandas as pd

from rockburst.cases.joining import UNNAMED
from rockburst.cases.sources import is_own, is_published
from rockburst.cases.table import Cases, conflicts
from rockburst.task.text import some

LISTED = 5


def describe(cases: Cases) -> str:
    """Sum up a dataset, as in `published: 320 cases in 43 sites, besides 67 repeats.`"""
    distinct, unit = cases.distinct, "block" if cases.is_ordered else cases.unit()
    text = f"{cases.name}: {len(distinct):,} cases"
    if unit != "case":
        text += f" in {distinct['site'].nunique():,} {unit}s"
    repeats, clashes = len(cases.rows) - len(distinct), len(conflicts(cases.task, distinct))
    if repeats:
        text += f", besides {repeats:,} repeats"
    if clashes:
        text += f"; {clashes:,} set(s) of inputs occur with more than one grade"
    return text + "."


def remarks(cases: Cases) -> Iterator[str]:
    """Tell the user about whatever makes the sites or the cases differ from what the table says."""
    if cases.is_ordered and cases.order:
        yield (
            f"The rows are ordered by {cases.order.description}, and each is forecast from earlier "
            "ones alone (protocol=time). Expect lower scores at a new site."
        )
        return
    rows = cases.rows.assign(named=cases.named_sites, own=is_own(cases.rows["source"]))
    yield from _retold(cases, rows)
    rows = rows[~rows["repeat"]]
    if not cases.has_sites:
        apart = "keep rocks apart instead" if cases.unit() == "rock" else "hold out single cases"
        cause = "No site is named" if rows["own"].any() else "The cases are from one project"
        yield f"{cause}, so folds {apart}. Expect lower scores at a new site."
        return
    yield from _joined(cases, rows)
    unnamed = int((rows["site"] == UNNAMED).sum())
    if unnamed:
        yield f"{unnamed:,} case(s) have no site, nor a rock of one, and count as one site."
    if len(rows) > LISTED and rows["named"].nunique() == len(rows):
        yield "No two cases have the same site. If that column only numbers the rows, remove it."


def _retold(cases: Cases, rows: pd.DataFrame) -> Iterator[str]:
    """Say how many of the user's rows repeat published cases."""
    published = rows[is_published(rows["source"])]
    repeats = rows[rows["own"] & rows["repeat"]]
    count = int(cases.originals[repeats.index].isin(published.index).sum())
    if count:
        yield (
            f"{count:,} of your {rows['own'].sum():,} rows retell published cases, exactly or "
            "with rounded values, and count as repeats."
        )


def _joined(cases: Cases, rows: pd.DataFrame) -> Iterator[str]:
    """Say which of the user's sites were joined into one."""
    sites = rows.groupby("site", sort=False)
    joined = (sites["named"].transform("nunique") > 1) & sites["own"].transform("any")
    if not joined.any():
        return
    groups = rows[joined].sort_values("own", ascending=False, kind="stable").groupby("site")
    names, sizes = groups["named"].unique(), groups.size().sort_values(ascending=False)
    listed = [
        f"{some(pd.Series(names[site]).dropna(), most=LISTED, separator=' + ')} ({size:,} cases)"
        for site, size in sizes.items()
    ]
    shared = "a rock or copies of a case" if cases.task.rock else "copies of a case"
    yield (
        f"Sites that share {shared} are joined, because one is no new site to the other. "
        f"{rows.loc[joined, 'named'].nunique():,} sites became {len(sizes):,}, with "
        f"{sizes.sum():,} of the {len(rows):,} cases: {some(listed, most=LISTED, separator='; ')}."
    )
