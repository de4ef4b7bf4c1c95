"""The three ways to split cases: by site, by rock, and as the papers did."""

from dataclasses import dataclass
from functools import cached_property
from math import ceil

import numpy as np
import pandas as pd

from rockburst.cases.rows import Rows, deal
from rockburst.cases.table import Cases
from rockburst.digest import digest
from rockburst.errors import UserError
from rockburst.recipe import Component, Protocol
from rockburst.schema import INPUTS

MIN_CASES = 30
MAX_CASES = 100_000
PAPER_TEST_SHARE = 0.2


@dataclass(frozen=True, eq=False)
class Assignment:
    """Rows dealt into folds. The inner folds of a test fold are all the other folds."""

    rows: Rows
    folds: np.ndarray
    sites: np.ndarray
    real: np.ndarray
    leaky: bool = False
    """Whether this is the papers' split, in which only fold 0 is tested."""
    notes: tuple[str, ...] = ()

    @cached_property
    def key(self) -> str:
        return digest(self.rows, self.folds, self.real, self.leaky)

    @cached_property
    def fold_ids(self) -> tuple[int, ...]:
        return tuple(np.unique(self.folds).tolist())

    @property
    def tests(self) -> tuple[int, ...]:
        return (0,) if self.leaky else self.fold_ids

    @property
    def unused(self) -> frozenset[int]:
        """The folds that even the final model does not train on."""
        return frozenset(self.tests if self.leaky else ())

    def mask(self, folds: frozenset[int]) -> np.ndarray:
        return np.isin(self.folds, list(folds))

    def content(self, without: frozenset[int]) -> tuple[str, str]:
        """Hashes of the rows outside these folds, and of the inputs inside them."""
        if without not in self._contents:
            held = self.mask(without)
            self._contents[without] = digest(self.rows[~held]), digest(self.rows.inputs[held])
        return self._contents[without]

    @cached_property
    def _contents(self) -> dict[frozenset[int], tuple[str, str]]:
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
    if not protocol.leaky and (count := table[protocol.name].nunique()) < protocol.folds:
        advice = " protocol=rock needs no sites, but says nothing about a new one."
        raise UserError(
            f"{cases.name} has {count} {protocol.name}(s), and {protocol.folds} folds need "
            f"at least {protocol.folds}.{advice if protocol.name == 'site' else ''}"
        )


def assign(
    cases: Cases, protocol: Protocol, sampler: Component | None = None, seed: int = 0
) -> list[Assignment]:
    """One assignment per repeat. Only the papers' protocol uses the sampler and its seed."""
    seeds = [[protocol.seed, repeat] for repeat in range(protocol.repeats)]
    if protocol.samples_first:
        return [
            _as_the_papers(cases.rows, protocol.folds, fold_seed, sampler, seed + repeat)
            for repeat, fold_seed in enumerate(seeds)
        ]
    table = cases.distinct
    groups = table.index if protocol.leaky else table[protocol.name]
    rows = _rows(table, pd.factorize(groups)[0])
    sites, real = table["site"].to_numpy(), np.ones(len(table), bool)
    return [
        Assignment(rows, deal(rows.groups, protocol.folds, fold_seed), sites, real)
        for fold_seed in seeds
    ]


def _as_the_papers(
    table: pd.DataFrame, folds: int, fold_seed: list[int], sampler: Component | None, seed: int
) -> Assignment:
    """Oversample everything, repeats included, and only then hold out a fifth at random."""
    from rockburst.members.samplers import oversample

    rows, notes = oversample(_rows(table, np.arange(len(table))), sampler, seed)
    position = np.random.default_rng(fold_seed).permutation(len(rows))
    return Assignment(
        Rows(rows.inputs, rows.grades, np.arange(len(rows))),
        folds=np.where(position < ceil(PAPER_TEST_SHARE * len(rows)), 0, 1 + position % folds),
        sites=table["site"].to_numpy()[rows.groups],
        real=np.arange(len(rows)) < len(table),
        leaky=True,
        notes=tuple(notes),
    )


def _rows(table: pd.DataFrame, groups: np.ndarray) -> Rows:
    return Rows(table[list(INPUTS)].to_numpy(float), table["grade"].to_numpy(np.int64), groups)
