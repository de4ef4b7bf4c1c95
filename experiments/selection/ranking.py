"""Ranking comparable runs, with uncertainty from a bootstrap over sites."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from mlflow.entities import Run

from experiments.selection.significance import effective_sites, t_test
from experiments.tracking.lookup import parsed, run_file
from experiments.tracking.store import Store, is_scored
from rockburst.evaluation.bootstrap import DRAWS, INTERVAL, resample

SPLITS = ("site", "time", "rock", "case", "clean", "paper")
"""The ways to split cases for a test, from the most honest to the leakiest."""
SCORES = (
    *("rps", "accuracy", "qwk", "kappa", "f1"),
    *("plan_covers", "plan_over_by_two", "range_coverage", "range_width"),
)
WARNING_SCORES = (
    *("hits", "misses", "false_alarms"),
    *("hit_rate", "false_alarm_rate", "alarm_precision", "average_precision"),
)
"""The further scores of a task with two grades."""
PLAN_RECALL = re.compile(r"plan_.+_recall$")
DRAWN_SCORES = ("rps", "accuracy")

type SiteScores = Mapping[str, Any] | pd.DataFrame
"""The columns of a run's `sites.json`: `site`, `tests`, `rps`, `accuracy` and `frequency_rps`."""


@dataclass(frozen=True, eq=False)
class Entry:
    """One recipe's runs. It is ranked by its mean over seeds, so that no seed can win by luck."""

    runs: list[Run]

    @cached_property
    def run(self) -> Run:
        """The run that stands for the recipe: its lowest seed, not its best."""
        return min(self.runs, key=lambda run: int(run.data.params["seed"]))

    @property
    def name(self) -> str:
        """Its name on the leaderboard."""
        return self.run.data.tags["model"]

    @property
    def made_elsewhere(self) -> bool:
        """Whether only its probabilities were logged, so that it has no recipe and no model."""
        return "made_elsewhere" in self.run.data.tags

    def mean(self, metric: str) -> float:
        """Average a metric over the seeds. The result is NaN if a run lacks the metric."""
        return sum(run.data.metrics.get(metric, np.nan) for run in self.runs) / len(self.runs)


def comparable(runs: Iterable[Run]) -> list[list[Entry]]:
    """Group finished runs by their cases and folds: the most honest test first, each best first."""
    groups: dict[str, dict[str, dict[str, Run]]] = defaultdict(lambda: defaultdict(dict))
    for run in sorted(filter(is_scored, runs), key=lambda run: run.info.start_time):
        tags = run.data.tags
        groups[tags["comparison"]][tags["recipe"]][run.data.params["seed"]] = run
    ranked = [
        sorted((Entry(list(seeds.values())) for seeds in recipes.values()), key=_sort_key)
        for recipes in groups.values()
    ]
    return sorted(ranked, key=lambda entries: SPLITS.index(split_of(entries[0].run)))


def split_of(run: Run) -> str:
    """Name the run's split: its protocol, or `clean` for the papers' with two leaks closed."""
    params = run.data.params
    return "clean" if params.get("protocol.clean") == "True" else params["protocol"]


def boards(store: Store, runs: Iterable[Run]) -> list[Board]:
    """Make a leaderboard for each group of comparable runs, without those whose files are gone."""
    scored = list(filter(is_scored, runs))
    sites = site_scores(store, scored)
    whole = [run for run in scored if run.info.run_id in sites]
    return [Board.from_site_scores(entries, sites) for entries in comparable(whole)]


def site_scores(store: Store, runs: list[Run]) -> dict[str, SiteScores]:
    """Read each run's scores at each site, by run id. A run whose file is gone is left out."""
    tables = store.map(lambda run: parsed(run_file(store, run, "sites.json")), runs)
    return {
        run.info.run_id: dict(zip(table["columns"], zip(*table["data"], strict=True), strict=True))
        for run, table in zip(runs, tables, strict=True)
        if table
    }


def _sort_key(entry: Entry) -> tuple[float, int, str]:
    """Sort by lowest RPS, and in a tie by the shorter name, which has fewer settings."""
    return round(entry.mean("rps"), 12), len(entry.name), entry.name


@dataclass(frozen=True, eq=False)
class Board:
    """A leaderboard: comparable entries, with their scores on sites drawn with replacement.

    Every entry gets the same draws, so differences are paired.
    """

    entries: list[Entry]
    sites: Mapping[str, SiteScores]
    """By run id, its scores at each site."""
    sizes: np.ndarray
    """How many answers were given at each site, over all the entries, seeds and repeats."""
    in_bag: dict[str, np.ndarray]
    """For `rps` and `accuracy`, each entry's (row) score on each draw (column)."""
    out_of_bag: dict[str, np.ndarray]
    """The same, on the sites that the draw left out."""
    baseline: np.ndarray
    """Like `out_of_bag["rps"]`, for forecasting the grade frequencies. NaN if it was not logged."""

    @classmethod
    def of(cls, store: Store, entries: list[Entry]) -> Self:
        """Make the board of these entries, in this order, from their files in the store."""
        runs = [run for entry in entries for run in entry.runs]
        return cls.from_site_scores(entries, site_scores(store, runs))

    def joined(self, entry: Entry) -> Self:
        """Add an entry at the end, unless it is there. `sites` must have the scores of its runs."""
        if entry in self.entries:
            return self
        return self.from_site_scores([*self.entries, entry], self.sites)

    @classmethod
    def from_site_scores(cls, entries: list[Entry], sites: Mapping[str, SiteScores]) -> Self:
        """Make the board of these entries, given the site scores of their runs by run id."""
        tests, totals = _totals_by_site(entries, sites)
        sums = resample(np.vstack([tests, *totals.values()]))
        # The axes: in or out of the bag, the count of answers and then each score, entry, draw.
        sums = sums.reshape(2, 1 + len(totals), len(entries), DRAWS)
        usable = (sums[:, 0] > 0).all(axis=(0, 1))  # A draw may leave out no site.
        if not usable.all():
            sums = sums[..., usable] if usable.any() else np.full_like(sums, np.nan)
        in_bag, out_of_bag = (dict(zip(totals, each[1:] / each[0], strict=True)) for each in sums)
        return cls(
            entries,
            sites,
            sizes=tests.sum(axis=0),
            in_bag={score: in_bag[score] for score in DRAWN_SCORES},
            out_of_bag={score: out_of_bag[score] for score in DRAWN_SCORES},
            baseline=out_of_bag["frequency_rps"],
        )

    @cached_property
    def table(self) -> pd.DataFrame:
        """The scores, their 95% intervals, and the paired differences from the leader."""
        logged = dict.fromkeys(name for entry in self.entries for name in entry.run.data.metrics)
        # How often the task's worst grade is predicted, and planned for, is named after it.
        planned = [name for name in logged if PLAN_RECALL.match(name)]
        scores = [*SCORES, *(name.removeprefix("plan_") for name in planned), *planned]
        scores += [name for name in WARNING_SCORES if name in logged]
        table = pd.DataFrame(
            {"rank": rank, "model": entry.name, "seeds": len(entry.runs)}
            | {score: entry.mean(score) for score in scores}
            for rank, entry in enumerate(self.entries, start=1)
        )
        against_leader = [([row], [0]) for row in range(len(self.entries))]
        for score, draws in self.in_bag.items():
            table[[f"{score}_low", f"{score}_high"]] = np.quantile(draws, INTERVAL, axis=1).T
            gaps = self.differences(score, against_leader)[["difference", "low", "high"]]
            table[[f"{score}_gap", f"{score}_gap_low", f"{score}_gap_high"]] = gaps
        runs = [entry.run for entry in self.entries]
        return table.assign(
            data=[run.data.tags["dataset"] for run in runs],
            protocol=[run.data.params["protocol"] for run in runs],
            paper_name=[run.data.tags.get("paper_name", "") for run in runs],
            run_id=[run.info.run_id for run in runs],
        )

    def differences(self, score: str, pairs: Sequence[tuple[list[int], list[int]]]) -> pd.DataFrame:
        """Test paired differences in `rps` or `accuracy`, with the columns that `t_test` gives.

        Args:
            score: The score.
            pairs: For each difference, the positions of some entries and of as many others. It is
                the mean score of the first, less that of the others.
        """
        means = np.array([entry.mean(score) for entry in self.entries])
        observed, drawn = (
            np.array([np.mean(values[first] - values[second], axis=0) for first, second in pairs])
            for values in (means, self.in_bag[score])
        )
        return t_test(observed, drawn, effective_sites(self.sizes))

    @cached_property
    def leader_corrected(self) -> dict[str, float]:
        """The leader's `corrected` scores. Empty if it had no rival, or its test was leaky."""
        if len(self.entries) == 1 or self.entries[0].run.data.params["protocol"] == "paper":
            return {}
        return self.corrected(self.entries)

    def corrected(self, among: list[Entry]) -> dict[str, float]:
        """Give the scores of the first of these entries, less the luck of having been chosen.

        The luck is what is lost, on the sites left out, by picking the best on the sites drawn.
        """
        leader, corrected = self.entries.index(among[0]), {}
        for score, draws in self.out_of_bag.items():
            luck = np.mean(self._of_the_best(among, draws) - draws[leader])
            corrected[score] = among[0].mean(score) + float(luck)
        return corrected

    def wins(self, among: list[Entry], rival: Entry) -> float:
        """Give the share of draws whose best entry beats the rival on the sites left out."""
        rps = self.out_of_bag["rps"]
        lead = rps[self.entries.index(rival)] - self._of_the_best(among, rps)
        return float(np.mean(lead > 1e-12))

    def wins_over_baseline(self, among: list[Entry]) -> float:
        """Give the same share as `wins`, with the forecast of grade frequencies as the rival."""
        lead = self._of_the_best(among, self.baseline - self.out_of_bag["rps"])
        return float(np.mean(lead > 1e-12))

    def _of_the_best(self, among: list[Entry], values: np.ndarray) -> np.ndarray:
        """From (entries, draws) values, take those of each draw's best among these entries."""
        chosen = set(among)
        rows = [row for row, entry in enumerate(self.entries) if entry in chosen]
        best = self.in_bag["rps"][rows].argmin(axis=0)
        return np.take_along_axis(values[rows], best[None], axis=0)[0]


def _totals_by_site(
    entries: list[Entry], sites: Mapping[str, SiteScores]
) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """Give the number of answers and each score's sum, all with the shape (entries, sites)."""
    owners = [row for row, entry in enumerate(entries) for _ in entry.runs]
    tables = [sites[run.info.run_id] for entry in entries for run in entry.runs]
    rows = np.repeat(owners, [len(table["site"]) for table in tables])
    names, columns = np.unique(np.concat([table["site"] for table in tables]), return_inverse=True)
    tests = np.concat([table["tests"] for table in tables])

    def total(values: np.ndarray) -> np.ndarray:
        sums = np.zeros((len(entries), len(names)))
        np.add.at(sums, (rows, columns), values)
        return sums

    totals = {}
    for score in (*DRAWN_SCORES, "frequency_rps"):
        means = [table.get(score, np.full(len(table["site"]), np.nan)) for table in tables]
        totals[score] = total(np.concat(means) * tests)
    return total(tests), totals
