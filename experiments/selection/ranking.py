"""Ranking comparable runs, with uncertainty from a bootstrap over sites."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from mlflow.entities import Run

from experiments.tracking.store import Store

DRAWS = 2000
INTERVAL = (0.025, 0.975)
SCORES = (
    *("rps", "accuracy", "qwk", "kappa", "f1", "strong_recall"),
    *("plan_strong_recall", "plan_over_by_two", "range_coverage", "range_width"),
)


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
    order = ("site", "rock", "clean", "paper")
    return sorted(ranked, key=lambda entries: order.index(rung(entries[0].run)))


def rung(run: Run) -> str:
    """How the run was tested: its protocol, or `clean` for the papers' with two leaks closed."""
    params = run.data.params
    return "clean" if params["protocol.clean"] == "True" else params["protocol"]


def _merit(entry: Entry) -> tuple[float, int, str]:
    return round(entry.mean("rps"), 12), len(entry.name), entry.name


@dataclass(frozen=True, eq=False)
class Bootstrap:
    """Sites drawn with replacement. Every entry gets the same draws, so differences are paired."""

    entries: list[Entry]
    inside: dict[str, np.ndarray]
    """For `rps` and `accuracy`, each entry's (row) score on each draw (column)."""
    outside: dict[str, np.ndarray]
    """The same, on the sites that the draw left out."""

    @classmethod
    def of(cls, store: Store, entries: list[Entry]) -> Self:
        rows = [
            (index, *row)
            for index, entry in enumerate(entries)
            for run in entry.runs
            for row in store.read_json(run, "sites.json")["data"]
        ]
        table = pd.DataFrame(rows, columns=["entry", "site", "accuracy", "rps", "tests"])
        site, names = pd.factorize(table["site"], sort=True)

        def total(values: pd.Series) -> np.ndarray:
            sums = np.zeros((len(entries), len(names)))
            np.add.at(sums, (table["entry"], site), values)
            return sums

        tests = total(table["tests"])
        totals = {name: total(table[name] * table["tests"]) for name in ("rps", "accuracy")}
        sums = np.vstack([tests, *totals.values()])
        rng = np.random.default_rng(0)
        blocks = [_resample(sums, rng, DRAWS // 20) for _ in range(20)]
        scores = np.concatenate(blocks, axis=2).reshape(2, 3, len(entries), DRAWS)
        usable = (scores[:, 0] > 0).all(axis=(0, 1))
        scores = scores[..., usable] if usable.any() else np.full_like(scores, np.nan)
        inside, outside = (dict(zip(totals, bag[1:] / bag[0], strict=True)) for bag in scores)
        return cls(entries, inside, outside)

    def table(self) -> pd.DataFrame:
        """The leaderboard: scores, 95% intervals, and paired differences from the leader."""
        table = pd.DataFrame(
            {"rank": rank, "model": entry.name, "seeds": len(entry.runs)}
            | {score: entry.mean(score) for score in SCORES}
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
        """The share of draws in which the one picked in the bag beats the rival out of it."""
        lead = self.outside["rps"][self.entries.index(rival)] - self._winner(among, "rps")
        return float(np.mean(lead > 1e-12))

    def _winner(self, among: list[Entry], score: str) -> np.ndarray:
        chosen = set(among)
        rows = [row for row, entry in enumerate(self.entries) if entry in chosen]
        best = self.inside["rps"][rows].argmin(axis=0)
        return np.take_along_axis(self.outside[score][rows], best[None], axis=0)[0]


def _resample(sums: np.ndarray, rng: np.random.Generator, draws: int) -> np.ndarray:
    """Each row's total over the drawn sites, and over the others."""
    sites = sums.shape[1]
    counts = rng.multinomial(sites, np.full(sites, 1 / sites), draws).T
    return np.stack([sums @ counts, sums @ (counts == 0)])
