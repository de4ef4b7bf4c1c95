"""Ranking comparable runs, with uncertainty from a bootstrap over sites."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from mlflow.entities import Run

from experiments.selection.eligibility import merit
from experiments.selection.lookup import parsed, run_file
from experiments.tracking.store import Store
from rockburst.evaluation.bootstrap import DRAWS, INTERVAL, resample

SPLITS = ("site", "rock", "case", "clean", "paper")
"""The ways to split cases for a test, from the most honest to the leakiest."""
SCORES = (
    *("rps", "accuracy", "qwk", "kappa", "f1"),
    *("plan_covers", "plan_over_by_two", "range_coverage", "range_width"),
)
PLAN_RECALL = re.compile(r"plan_.+_recall$")


@dataclass(frozen=True, eq=False)
class Entry:
    """One recipe. It is ranked by its mean over seeds, so that no seed can win by luck."""

    runs: list[Run]

    @cached_property
    def run(self) -> Run:
        """The run that stands for the recipe: its lowest seed, not its best."""
        return min(self.runs, key=lambda run: int(run.data.params["seed"]))

    @property
    def name(self) -> str:
        return self.run.data.tags["model"]

    def mean(self, metric: str) -> float:
        """NaN if a run lacks the metric."""
        return sum(run.data.metrics.get(metric, np.nan) for run in self.runs) / len(self.runs)


def comparable(runs: list[Run]) -> list[list[Entry]]:
    """Finished runs in groups that share cases and folds: honest ones first, each best first."""
    groups: dict[str, dict[str, dict[str, Run]]] = defaultdict(lambda: defaultdict(dict))
    for run in sorted(runs, key=lambda run: run.info.start_time):
        if run.info.status == "FINISHED":
            tags = run.data.tags
            groups[tags["comparison"]][tags["recipe"]][run.data.params["seed"]] = run
    ranked = [
        sorted((Entry(list(seeds.values())) for seeds in recipes.values()), key=_merit)
        for recipes in groups.values()
    ]
    return sorted(ranked, key=lambda entries: SPLITS.index(split_of(entries[0].run)))


def split_of(run: Run) -> str:
    """One of `SPLITS`: the run's protocol, or `clean` for the papers' with two leaks closed."""
    params = run.data.params
    return "clean" if params.get("protocol.clean") == "True" else params["protocol"]


def boards(store: Store, runs: list[Run]) -> list[Board]:
    """A leaderboard for each group of comparable runs, without those whose files are gone."""
    finished = [run for run in runs if run.info.status == "FINISHED"]
    sites = _site_scores(store, finished)
    whole = [run for run in finished if run.info.run_id in sites]
    return [Board.drawn(entries, sites) for entries in comparable(whole)]


def _site_scores(store: Store, runs: list[Run]) -> dict[str, pd.DataFrame]:
    """By run id, its `site`, `accuracy`, `rps` and number of `tests` at each site."""
    tables = store.map(lambda run: parsed(run_file(store, run, "sites.json")), runs)
    return {
        run.info.run_id: pd.DataFrame(**table)
        for run, table in zip(runs, tables, strict=True)
        if table
    }


def _merit(entry: Entry) -> tuple:
    return merit(entry.name, {**entry.run.data.metrics, "rps": entry.mean("rps")})


@dataclass(frozen=True, eq=False)
class Board:
    """Comparable entries, with their scores on sites that are drawn with replacement.

    Every entry gets the same draws, so differences are paired.
    """

    entries: list[Entry]
    sites: dict[str, pd.DataFrame]
    """By run id, its scores at each site."""
    inside: dict[str, np.ndarray]
    """For `rps` and `accuracy`, each entry's (row) score on each draw (column)."""
    outside: dict[str, np.ndarray]
    """The same, on the sites that the draw left out."""

    @classmethod
    def of(cls, store: Store, entries: list[Entry]) -> Self:
        return cls.drawn(entries, _site_scores(store, [run for e in entries for run in e.runs]))

    def joined(self, store: Store, entry: Entry) -> Self:
        """This board, with one more entry at its end."""
        return self.drawn([*self.entries, entry], self.sites | _site_scores(store, entry.runs))

    @classmethod
    def drawn(cls, entries: list[Entry], sites: dict[str, pd.DataFrame]) -> Self:
        owners = [(index, run.info.run_id) for index, e in enumerate(entries) for run in e.runs]
        table = pd.concat({owner: sites[owner[1]] for owner in owners})
        table["entry"] = table.index.get_level_values(0)
        site, names = pd.factorize(table["site"], sort=True)

        def total(values: pd.Series) -> np.ndarray:
            sums = np.zeros((len(entries), len(names)))
            np.add.at(sums, (table["entry"], site), values)
            return sums

        tests = total(table["tests"])
        totals = {name: total(table[name] * table["tests"]) for name in ("rps", "accuracy")}
        sums = np.vstack([tests, *totals.values()])
        scores = resample(sums).reshape(2, 3, len(entries), DRAWS)
        usable = (scores[:, 0] > 0).all(axis=(0, 1))
        scores = scores[..., usable] if usable.any() else np.full_like(scores, np.nan)
        inside, outside = (dict(zip(totals, bag[1:] / bag[0], strict=True)) for bag in scores)
        return cls(entries, sites, inside, outside)

    def table(self) -> pd.DataFrame:
        """The leaderboard: scores, 95% intervals, and paired differences from the leader."""
        # How often the task's worst grade is predicted, and planned for, is named after it.
        planned = [name for name in self.entries[0].run.data.metrics if PLAN_RECALL.match(name)]
        scores = [*SCORES, *(name.removeprefix("plan_") for name in planned), *planned]
        table = pd.DataFrame(
            {"rank": rank, "model": entry.name, "seeds": len(entry.runs)}
            | {score: entry.mean(score) for score in scores}
            for rank, entry in enumerate(self.entries, start=1)
        )
        for score, draws in self.inside.items():
            table[[f"{score}_low", f"{score}_high"]] = np.quantile(draws, INTERVAL, axis=1).T
            table[f"{score}_gap"] = table[score] - table[score][0]
            gaps = np.quantile(draws - draws[0], INTERVAL, axis=1).T
            table[[f"{score}_gap_low", f"{score}_gap_high"]] = gaps
        runs = [entry.run for entry in self.entries]
        return table.assign(
            data=[run.data.tags["dataset"] for run in runs],
            protocol=[run.data.params["protocol"] for run in runs],
            paper_name=[run.data.tags.get("paper_name", "") for run in runs],
            run_id=[run.info.run_id for run in runs],
        )

    def corrected(self, among: list[Entry]) -> dict[str, float]:
        """The score of the first of these, less the luck of having been chosen among them.

        The luck is what is lost, on the sites left out, by picking the best on the sites drawn.
        """
        leader = self.entries.index(among[0])
        return {
            score: among[0].mean(score) + float(np.mean(self._winner(among, score) - draws[leader]))
            for score, draws in self.outside.items()
        }

    def wins(self, among: list[Entry], rival: Entry) -> float:
        """The share of draws in which the best on the sites drawn beats the rival on the rest."""
        lead = self.outside["rps"][self.entries.index(rival)] - self._winner(among, "rps")
        return float(np.mean(lead > 1e-12))

    def _winner(self, among: list[Entry], score: str) -> np.ndarray:
        chosen = set(among)
        rows = [row for row, entry in enumerate(self.entries) if entry in chosen]
        best = self.inside["rps"][rows].argmin(axis=0)
        return np.take_along_axis(self.outside[score][rows], best[None], axis=0)[0]
