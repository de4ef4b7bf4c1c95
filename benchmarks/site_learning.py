"""What a site's own cases are worth: `python -m benchmarks.site_learning [KEY=VALUE…]`.

Each site with eight cases or more is left out whole. The recipe is fitted, and its caution and
strength of learning are set, on the other sites. Some of the site's cases are then shown, and the
rest are scored. The recipe is the pool `ordinal`, unless the arguments name another.
The same recipe, fitted on every site, then plans the simulated drives of `benchmarks.drives`.
"""

import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict, replace

import numpy as np
import pandas as pd

from benchmarks.drives import forward_scores
from experiments.compute.cache import Cache
from experiments.config.grid import read_grid
from experiments.config.point import Point
from rockburst import RockburstClassifier
from rockburst.cases.rows import Rows, group_folds
from rockburst.evaluation.bootstrap import INTERVAL, drawn_scores
from rockburst.evaluation.ensemble import Ensemble
from rockburst.evaluation.local import (
    METRICS,
    LoggedAndScored,
    answers,
    held_out_sites,
    random_splits,
)
from rockburst.evaluation.predictions import score_predictions
from rockburst.evaluation.protocols import make_splits
from rockburst.evaluation.splits import Folds
from rockburst.model.local.learning import Learning
from rockburst.model.local.summary import mean_shift
from rockburst.task.definition import Task

RECIPE = ("data=published", "learner=ordinal", "fusion=vote_equal")
MIN_CASES, DRAWS = 8, 200
SHIFTS, LOGGED, AHEAD, SIMULATED_SITES = (-1.5, 0, 1.5), (10, 40), 100, 100
DRIVES, RISKS = 20, (0.2, 0.1)
LeftOut = tuple[Learning, Rows, np.ndarray]


def left_out(point: Point) -> Iterator[LeftOut]:
    compute, every = Cache.open().computer(), make_splits(point.dataset.cases, point.protocol)[0]
    sites = every.rows.groups
    for site in np.flatnonzero(np.bincount(sites) >= MIN_CASES):
        folds = np.zeros(len(sites), int)
        folds[sites != site] = 1 + group_folds(sites[sites != site], point.protocol.folds, 0)
        ensemble = Ensemble(point.recipe, replace(every, folds=folds), Folds([0]), first=False)
        yield from held_out_sites([(ensemble, ensemble(compute))])


def ways_to_show(task: Task, rows: Rows) -> dict[str, list[LoggedAndScored]]:
    size, seed = len(rows), [0, int(rows.groups[0])]
    rocks = task.decode(rows.inputs).groupby(list(task.rock), dropna=False).ngroup().to_numpy()
    rng = np.random.default_rng(seed)
    return {
        "five cases": random_splits(size, 5, DRAWS, seed),
        "a random half": random_splits(size, size // 2, DRAWS, seed),
        "the first half": [(np.arange(size // 2), np.arange(size // 2, size))],
        "a half with other rocks": [_by_rock(rocks, rng) for _ in range(DRAWS * rocks.any())],
    }


def _by_rock(rocks: np.ndarray, rng: np.random.Generator) -> LoggedAndScored:
    """Whole rocks in a random order, as near to half of the cases as they come."""
    order = rng.permutation(rocks.max() + 1)
    last = np.abs(np.cumsum(np.bincount(rocks)[order])[:-1] - len(rocks) / 2).argmin()
    shown = np.isin(rocks, order[: last + 1])
    return np.flatnonzero(shown), np.flatnonzero(~shown)


def compared(table: pd.DataFrame, task: Task) -> pd.DataFrame:
    """The scores with and without learning, and the paired interval of their difference."""
    scores, drawn = {}, []
    for name, part in (("nothing", table[~table["learned"]]), ("shown", table[table["learned"]])):
        scores[name] = pd.Series(score_predictions(part, task))[list(METRICS)]
        probabilities = part[list(task.probability_names)].to_numpy()
        drawn.append(drawn_scores(part["truth"].to_numpy(), probabilities, part["site"].to_numpy()))
    change = scores["shown"] - scores["nothing"]
    interval = (drawn[1] - drawn[0]).quantile(list(INTERVAL)).T
    return pd.DataFrame(scores).assign(change=change).join(interval)


def recovery(learning: Learning) -> pd.DataFrame:
    """Simulated sites: real inputs, with grades drawn from the model's log-odds plus a shift."""
    assert learning.held_out
    every = learning.stretches(learning.held_out.rows.inputs, learning.held_out.probabilities)
    rng, levels, results = np.random.default_rng(0), np.arange(every.chances.shape[1]), []
    for shift in SHIFTS:
        for logged in np.repeat(LOGGED, SIMULATED_SITES):
            site = every[rng.integers(len(every.chances), size=logged + AHEAD)]
            at_most = site.chances.cumsum(axis=1)[:, :-1]
            above = 1 - at_most / (at_most + (1 - at_most) * np.exp(shift))
            grades = np.sum(rng.random((logged, 1)) < above[:logged], axis=1)
            true = above.sum(axis=1) - site.chances @ levels
            stated, (low, high) = mean_shift(grades, site.chances[:logged])
            moved = learning.update(site[:logged], grades)(site[logged:]) - site.chances[logged:]
            results.append(
                {"shift": shift, "logged": logged, "true": true.mean(), "stated": stated}
                | {"interval holds": low <= true.mean() <= high, "learned": np.mean(moved @ levels)}
            )
    return pd.DataFrame(results).groupby(["shift", "logged"]).mean()


def main() -> None:
    (point,) = read_grid([*RECIPE, *sys.argv[1:]]).points
    task, sites = point.dataset.cases.task, list(left_out(point))
    tables: dict[str, list[pd.DataFrame]] = defaultdict(list)
    for learning, rows, probabilities in sites:
        for way, splits in ways_to_show(task, rows).items():
            tables[way] += [answers(learning, rows, probabilities, splits)] if splits else []
    print("Strengths:", *(learning.strength for learning, *_ in sites))
    for way, parts in tables.items():
        print(f"\nShown {way}, at {len(parts)} sites")
        print(compared(pd.concat(parts), task).round(4).to_string(na_rep=""))
    print("\nSimulated sites. The shift is in log-odds, and the rest in grades.")
    print(recovery(sites[0][0]).round(2).to_string())
    rows = make_splits(point.dataset.cases, point.protocol)[0].rows
    classifier = RockburstClassifier(task=task, recipe=asdict(point.recipe))
    model = classifier.fit(task.decode(rows.inputs), rows.grades, rows.groups).model_
    print(f"\n{DRIVES} simulated drives, walked forward. Each figure is a share of the 50 m steps.")
    print(forward_scores(model, DRIVES, RISKS).round(3).to_string())


if __name__ == "__main__":
    main()
