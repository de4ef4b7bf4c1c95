"""The learning curve: the reported recipe, refitted on fewer sites and tested on the same folds."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from experiments.compute.cache import Cache
from experiments.report import charts
from experiments.report.runs import ReportedRun
from experiments.report.section import Section
from rockburst.cases.rows import Rows, group_folds
from rockburst.errors import Inapplicable
from rockburst.evaluation.bootstrap import INTERVAL, drawn_means
from rockburst.evaluation.ensemble import Ensemble
from rockburst.evaluation.protocols import GROUPED_BY
from rockburst.evaluation.splits import Folds, Split
from rockburst.learning.scores import rps

TITLE = "Learning curve"
SHARES = (0.25, 0.5, 0.75)
"""Of each fold's training sites. The run itself gives the point for all of them."""
TEST = 0
# Beyond either limit the curve would take more than some seconds, and needs --full.
QUICK_FITS = 100
QUICK_ROWS = 100_000


@dataclass(frozen=True, eq=False)
class Refit(Ensemble):
    """An ensemble that only gives probabilities, and so needs no fits for its plan."""

    @property
    def calibrates(self) -> bool:
        """Always False: a learning curve needs no grade to plan for, and no range of grades."""
        return False


def sections(reported: ReportedRun, full: bool) -> Iterator[Section]:
    """Draw the learning curve. Unless `full`, one that takes many fits is left out."""
    if reported.split not in GROUPED_BY:
        return  # Under the papers' protocols, no site is left out.
    test, unit = reported.tests[0], f"{reported.split}s"
    truth, stored = reported.forecasts(test)
    groups = pd.factorize(reported.cases[GROUPED_BY[reported.split]])[0]
    rows = Rows(reported.task.encode(test), truth, groups)
    whole = Split(reported.task, rows, *(test[c].to_numpy() for c in ("fold", "site", "real")))
    steps = [
        [
            Refit(reported.recipe, thinned(whole, f, share), Folds([TEST]), False)
            for f in whole.tests
        ]
        for share in SHARES
    ]
    if not full and not _is_quick([refit for step in steps for refit in step]):
        yield Section(TITLE, "This recipe takes many fits. Add --full to draw its curve.")
        return
    points, left_out = {}, ""
    for step in steps:
        try:
            counts = [_groups(refit.split, TEST) for refit in step]
            points[round(np.mean(counts))] = held_out_probabilities(whole, step)
        except Inapplicable as reason:
            left_out = f" A smaller size is left out: {reason}."
    points[round(np.mean([_groups(whole, fold) for fold in whole.tests]))] = stored
    table = pd.DataFrame({f"training {unit}": n} | _scores(whole, p) for n, p in points.items())

    figure, panels = charts.panels(2, width=8, height=2.8)
    for panel, score in zip(panels, ("RPS", "accuracy"), strict=True):
        sizes = table[f"training {unit}"]
        panel.fill_between(sizes, table[f"{score} low"], table[f"{score} high"], alpha=0.15)
        panel.plot(sizes, table[score], "o-", c=charts.BLUE)
        panel.set(xlabel=f"training {unit}", ylabel=score, xlim=0)
    text = (
        f"Would more {unit} help? The model is refitted on a random quarter, half and three "
        f"quarters of the training {unit} of each fold of the first split, whose number is the "
        "rounded mean over the folds. The band is a 95% percentile interval. The training "
        f"{unit} are drawn once, so the line has noise of its own.{left_out}"
    )
    yield Section(TITLE, text, figure, table)


def thinned(whole: Split, fold: int, share: float) -> Split:
    """Make a smaller split: one fold as fold `TEST`, and a share of the other groups in new folds.

    A larger share holds all the groups of a smaller one.
    """
    tested, groups = whole.folds == fold, whole.rows.groups
    others = np.random.default_rng(fold).permutation(np.unique(groups[~tested]))
    trained = np.isin(groups, others[: max(round(share * len(others)), 2)])
    folds = np.full(len(groups), TEST)
    folds[trained] = 1 + group_folds(groups[trained], max(len(whole.fold_ids) - 1, 2), fold)
    kept = tested | trained
    return Split(whole.task, whole.rows[kept], folds[kept], whole.sites[kept], whole.real[kept])


def _is_quick(refits: list[Refit]) -> bool:
    """Say whether these refits need few enough fits and rows, and no parameter search."""
    fits = [fit for refit in refits for fit in refit.fits()]
    rows = sum(len(fit.split.rows) for fit in fits)
    return len(fits) <= QUICK_FITS and rows <= QUICK_ROWS and not any(fit.search for fit in fits)


def _groups(split: Split, without: int) -> int:
    """Count the groups of cases, such as sites, that lie outside the fold `without`."""
    return len(np.unique(split.rows.groups[split.folds != without]))


def held_out_probabilities(whole: Split, refits: list[Refit]) -> np.ndarray:
    """Compute one refit for each test fold, and join their probabilities, (cases, grades)."""
    compute = Cache.open().computer()
    probabilities = np.empty((len(whole.rows), len(whole.task.grades)))
    for fold, refit in zip(whole.tests, refits, strict=True):
        probabilities[whole.folds == fold] = compute(refit).probabilities
    return probabilities


def _scores(whole: Split, probabilities: np.ndarray) -> dict[str, float]:
    """Give the RPS and accuracy of these probabilities, with intervals over the sites."""
    truth = whole.rows.grades
    right = probabilities.argmax(axis=1) == truth
    cases = pd.DataFrame({"RPS": rps(truth, probabilities), "accuracy": right})
    ends = drawn_means(cases, whole.sites).quantile(INTERVAL)
    scores: dict[str, float] = {}
    for name in cases:
        low, high = ends[name]
        scores |= {name: cases[name].mean(), f"{name} low": low, f"{name} high": high}
    return scores
