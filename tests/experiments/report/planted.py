"""Leaderboards whose scores at each site are given, so that the truth about them is known."""

import numpy as np
import pandas as pd
from mlflow.entities import Metric, Param, Run, RunData, RunInfo, RunTag

from experiments.selection.ranking import Board, Entry

USUAL = {"learner": "a", "sampler": "none", "fusion": "none", "features": "m1"}
USUAL |= {"tuning": "none", "preprocess": "none"}
SIZES = np.array([60, 45, 30, 20, 15, 12, 10, 10, 8, 8, *[5] * 8, *[2] * 12, *[1] * 12])
"""Cases by site: as uneven as the published ones."""


def board(runs, sizes=SIZES):
    """From pairs of a run's unusual params and its RPS at each site. The best run is first."""
    entries, sites = [], {}
    for number, (params, rps) in enumerate(runs):
        scores = {"rps": rps, "accuracy": 1 - rps}
        sites[str(number)] = pd.DataFrame({"site": range(len(sizes)), **scores, "tests": sizes})
        data = RunData(
            [Metric(name, np.average(each, weights=sizes), 0, 0) for name, each in scores.items()],
            [Param(*pair) for pair in (USUAL | {"seed": "0"} | params).items()],
            [RunTag("model", "a name that says nothing")],
        )
        entries.append(
            Entry([Run(RunInfo(str(number), "0", "", "FINISHED", 0, 0, "active"), data)])
        )
    return Board.from_site_scores(sorted(entries, key=lambda entry: entry.mean("rps")), sites)


def noise(rng, sizes=SIZES):
    """By site, what one run makes of it: a part that all its cases share, and each case's own."""
    return 0.01 * rng.normal(size=len(sizes)) + 0.03 * rng.normal(size=len(sizes)) / sizes**0.5
