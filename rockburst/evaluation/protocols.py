"""The three ways to split cases: by site, by rock, and as the papers did."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from rockburst.cases.rows import Rows, group_folds
from rockburst.cases.summary import remarks
from rockburst.cases.table import MAX_CASES, Cases
from rockburst.errors import UserError
from rockburst.evaluation import papers
from rockburst.evaluation.reversals import ProbeRows
from rockburst.learning.recipe import Component, Protocol
from rockburst.task.definition import Task
from rockburst.task.digest import digest

MIN_CASES = 30
GROUPED_BY = {"site": "site", "rock": "rock_group", "case": "rock_group"}
Folds = frozenset[int]


@dataclass(frozen=True, eq=False)
class Assignment:
    """Rows, each assigned to a fold."""

    task: Task
    rows: Rows
    folds: np.ndarray
    sites: np.ndarray
    real: np.ndarray
    """False for a row that a sampler made."""
    leaky: bool = False
    """Whether this is the papers' split, in which only fold 0 is tested."""
    notes: tuple[str, ...] = ()

    @cached_property
    def key(self) -> str:
        return digest(self.task, self.rows, self.folds, self.real, self.leaky)

    @cached_property
    def fold_ids(self) -> tuple[int, ...]:
        return tuple(np.unique(self.folds).tolist())

    @property
    def tests(self) -> tuple[int, ...]:
        return (0,) if self.leaky else self.fold_ids

    @property
    def unused(self) -> Folds:
        """The folds that even the final model does not train on."""
        return Folds(self.tests if self.leaky else ())

    @cached_property
    def table(self) -> pd.DataFrame:
        """The inputs, with categories by name."""
        return self.task.decode(self.rows.inputs)

    @cached_property
    def probes(self) -> ProbeRows:
        return ProbeRows.of(self.task, self.rows.inputs[~self.mask(self.unused)])

    def mask(self, folds: Folds) -> np.ndarray:
        """Which rows are in these folds."""
        return np.array([fold in folds for fold in range(self.fold_ids[-1] + 1)])[self.folds]

    def content(self, without: Folds) -> tuple[str, str]:
        """Hashes of the rows outside these folds, and of the inputs inside them."""
        if without not in self._contents:
            held = self.mask(without)
            training, asked = digest(self.task, self.rows[~held]), self.rows.inputs[held]
            self._contents[without] = training, digest(asked)
        return self._contents[without]

    def split_anew(self, without: Folds, folds: int, seed: int) -> Assignment:
        """The rows outside these folds, in new folds of their own."""
        kept = ~self.mask(without)
        rows = self.rows[kept]
        new = group_folds(rows.groups, folds, seed)
        return Assignment(self.task, rows, new, self.sites[kept], self.real[kept])

    def shared_splits(self, without: Folds) -> list[Folds]:
        """The other folds, in an order in which the searches of all test folds share most fits.

        The fit that lacks folds i and j scores j for the search of i, and i for the search of j.
        So folds are paired as in a round-robin. The final search scores both folds of a pair.
        """
        count = len(self.fold_ids)
        if without or count < 4:
            others = [fold for fold in self.fold_ids if fold not in without]
            others.sort(key=lambda fold: (fold + sum(without)) % count)
            return [Folds([fold]) for fold in others]
        pairs = dict.fromkeys(Folds([fold, -fold % count]) for fold in self.fold_ids)
        return sorted(pairs, key=len, reverse=True)

    @cached_property
    def _contents(self) -> dict[Folds, tuple[str, str]]:
        return {}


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
    if (count := table[GROUPED_BY[protocol.name]].nunique()) < protocol.folds:
        lack = f"{cases.name} has {count} {protocol.name}(s), and {protocol.folds} folds need more."
        advice = ["protocol=rock needs no sites, but says nothing about a new one."]
        raise UserError(" ".join([lack, *remarks(cases), *advice * (protocol.name == "site")]))


def assign(
    cases: Cases, protocol: Protocol, sampler: Component | None = None, seed: int = 0
) -> list[Assignment]:
    """One assignment per repeat. Only the papers' protocol uses the sampler and its seed."""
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
        Assignment(task, rows, group_folds(rows.groups, protocol.folds, fold_seed), sites, real)
        for fold_seed in seeds
    ]


def _resampled_first(
    cases: Cases, protocol: Protocol, repeat: int, sampler: Component | None, seed: int
) -> Assignment:
    rows, real, notes = papers.resampled(cases, protocol, sampler, seed + repeat)
    return Assignment(
        cases.task,
        Rows(rows.inputs, rows.grades, np.arange(len(rows))),
        folds=papers.split(len(rows), protocol, repeat),
        sites=cases.rows["site"].to_numpy()[rows.groups],
        real=real,
        leaky=True,
        notes=tuple(notes),
    )
