"""The ways to split cases: by site, forward in time, by rock or case, and as the papers did."""

from functools import lru_cache

import numpy as np
import pandas as pd

from rockburst.cases.neighbours import neighbours_are_alike
from rockburst.cases.rows import Rows, group_folds
from rockburst.cases.sources import is_own, is_published
from rockburst.cases.summary import remarks
from rockburst.cases.table import MAX_CASES, ORDER_DRIVE, ORDER_STEP, Cases
from rockburst.errors import UserError
from rockburst.evaluation import papers
from rockburst.evaluation.forward import WARM_UP_FOLDS, ForwardProtocol, ForwardSplit
from rockburst.evaluation.splits import Folds, Split
from rockburst.learning.recipe import Component, Protocol
from rockburst.task.definition import Task

MIN_CASES = 30
GROUPED_BY = {"site": "site", "rock": "rock_group", "case": "rock_group"}


def protocol_name(cases: Cases, asked: str) -> str:
    """Name the protocol that tests these cases when the user asks for this one.

    The default, `site`, needs sites. Cases that have none are tested forward if they have an
    order, and else by rock or by case.
    """
    if asked in ("paper", "time"):
        return asked
    if asked == "site" and not cases.has_sites and cases.order:
        return "time"
    return cases.unit(asked)


@lru_cache
def doubt(cases: Cases, asked: str) -> str:
    """Say why a shuffled test that the user did not choose is not to be trusted, or "" if it is."""
    if asked != "site" or cases.has_sites or cases.order or not is_own(cases.rows["source"]).all():
        return ""
    # The rows of one rock stay in one fold, so their likeness does not leak.
    if not neighbours_are_alike(cases.distinct.drop_duplicates("rock_group")["grade"].to_numpy()):
        return ""
    return (
        f"Neighbouring rows of {cases.name} are much more alike in grade than chance allows, so "
        "a shuffled test would flatter a model. Give protocol=time if the rows are in the order "
        "of time or of excavation, 'data.columns={site: HEADER}' if they are grouped by place, "
        f"or protocol={cases.unit()} if their order means nothing."
    )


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
    if isinstance(protocol, ForwardProtocol):
        _check_forward(cases, protocol)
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
    if isinstance(protocol, ForwardProtocol):
        return [forward_split(cases.task, cases.rows, protocol)]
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


def forward_split(task: Task, table: pd.DataFrame, protocol: ForwardProtocol) -> ForwardSplit:
    """Split the rows of cases that `Cases.in_order` has put in order."""
    rows = Rows(task.encode(table), table["grade"].to_numpy(np.int64), table["site"].factorize()[0])
    blocks, drives, steps = (table[name].to_numpy() for name in ("site", ORDER_DRIVE, ORDER_STEP))
    return ForwardSplit.of(task, rows, blocks, drives, steps, protocol)


def _check_forward(cases: Cases, protocol: ForwardProtocol) -> None:
    """Refuse cases that have no order, or too few early rows to train and calibrate on."""
    if is_published(cases.rows["source"]).any():
        raise UserError("The published cases are in no order, so protocol=time needs data=file.")
    split = forward_split(cases.task, cases.rows, protocol)
    first = Folds(split.tests[:1])
    if not first or len(split.inner_folds(first)) < WARM_UP_FOLDS:
        raise UserError(
            f"{cases.name} has too few earlier rows to forecast {protocol.folds} folds with a gap "
            f"of {protocol.gap}. Rows with the same date or chainage count as one. Lower "
            "protocol.folds or protocol.gap, or give protocol=case if the order does not matter."
        )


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
