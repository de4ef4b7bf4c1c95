"""The three ways to split cases: by site, by rock, and as the papers did."""

import numpy as np
import pandas as pd

from rockburst.cases.rows import Rows, group_folds
from rockburst.cases.summary import remarks
from rockburst.cases.table import MAX_CASES, Cases
from rockburst.errors import UserError
from rockburst.evaluation import papers
from rockburst.evaluation.splits import Split
from rockburst.learning.recipe import Component, Protocol

MIN_CASES = 30
GROUPED_BY = {"site": "site", "rock": "rock_group", "case": "rock_group"}


def check(cases: Cases, protocol: Protocol) -> None:
    """Refuse cases that the protocol cannot test."""
    table = cases.distinct
    if not MIN_CASES <= len(table) <= MAX_CASES:
        raise UserError(
            f"{cases.name} has {len(table):,} distinct cases. "
            f"A sweep takes {MIN_CASES} to {MAX_CASES:,}."
        )
    if table["grade"].nunique() < 2:
        raise UserError(f"All cases of {cases.name} have one grade, so there is nothing to learn.")
    if protocol.leaky:
        return
    count = table[GROUPED_BY[protocol.name]].nunique()
    if count < protocol.folds:
        lack = f"{cases.name} has {count} {protocol.name}(s), and {protocol.folds} folds need more."
        sentences = [lack, *remarks(cases)]
        if protocol.name == "site":
            sentences.append("protocol=rock needs no sites, but says nothing about a new one.")
        raise UserError(" ".join(sentences))


def make_splits(
    cases: Cases, protocol: Protocol, sampler: Component | None = None, seed: int = 0
) -> list[Split]:
    """Split the cases as the protocol says, once for each of its repeats.

    Only the papers' protocol, which resamples before it splits, uses the sampler and its seed.
    """
    seeds = [[protocol.seed, repeat] for repeat in range(protocol.repeats)]
    if protocol.samples_first:
        return [
            _resampled_first(cases, protocol, repeat, sampler, seed)
            for repeat in range(protocol.repeats)
        ]
    task, table = cases.task, cases.distinct
    groups = table.index if protocol.leaky else table[GROUPED_BY[protocol.name]]
    rows = Rows(task.encode(table), table["grade"].to_numpy(np.int64), pd.factorize(groups)[0])
    sites, real = table["site"].to_numpy(), np.ones(len(table), bool)
    return [
        Split(task, rows, group_folds(rows.groups, protocol.folds, fold_seed), sites, real)
        for fold_seed in seeds
    ]


def _resampled_first(
    cases: Cases, protocol: Protocol, repeat: int, sampler: Component | None, seed: int
) -> Split:
    """Make one of the papers' splits, in which synthetic rows are tested beside real ones."""
    rows, real, notes = papers.resampled(cases, protocol, sampler, seed + repeat)
    return Split(
        cases.task,
        Rows(rows.inputs, rows.grades, np.arange(len(rows))),
        folds=papers.split(len(rows), protocol, repeat),
        sites=cases.rows["site"].to_numpy()[rows.groups],
        real=real,
        leaky=True,
        notes=tuple(notes),
    )
