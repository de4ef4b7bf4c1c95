"""Searches for a learner's parameters: one run's trials, and several searches side by side."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice

import pandas as pd

from experiments.config.point import MODEL_AXES
from experiments.report import charts
from experiments.report.runs import StoredRun
from experiments.report.section import Section
from experiments.selection.ranking import Board
from experiments.tracking.lookup import parsed, run_file
from rockburst.learning.recipe import RANDOM_SEARCH, Tuning
from rockburst.learning.scores import LOWER_IS_BETTER

MODELS_DRAWN = 4
"""The most models whose searches are overlaid, each in a section of its own."""
SAME_IN_AN_OVERLAY = (*(axis for axis in MODEL_AXES if axis != "tuning"), "tuning.metric")


def history(run: StoredRun) -> Iterator[Section]:
    """Draw each evaluation of the final model's searches, and the best so far."""
    trials = _trials(run)
    if trials.empty:
        return
    metric, members = _tuning(run).metric, trials.groupby("member", sort=False)
    figure, panels = charts.panels(len(members), 2 + 4 * len(members), height=2.8)
    for panel, (member, own) in zip(panels, members, strict=True):
        scores, complete = own.set_index("evaluation")[metric], _on_every_fold(own).to_numpy()
        if not complete.all():
            panel.plot(scores[~complete], "x", c=charts.GREY, ms=4, label="dropped early")
        panel.plot(scores[complete], "o", c=charts.BLUE, ms=4, label="on every inner fold")
        best = best_so_far(own, metric)
        panel.plot(best, c="k", lw=0.8, drawstyle="steps-post", label="best so far")
        panel.set(title=member, xlabel="evaluation", ylabel=metric)
        panel.locator_params("x", integer=True)
    charts.legend(figure, panels[0])
    text = (
        "The search for the final model. An evaluation scores one set of parameters on inner folds "
        "of the training rows. Each test fold had a search of its own."
    )
    table = trials.drop(columns="trial").convert_dtypes()
    yield Section("The history of the search", text, figure, table, decimals=4)


def convergence(runs: Iterable[StoredRun]) -> Iterator[Section]:
    """Overlay the searches of runs that tune the same model, beside random search."""
    by_model = defaultdict(list)
    for run in runs:
        if "tuning.search" in run.params:
            by_model[tuple(run.params.get(name) for name in SAME_IN_AN_OVERLAY)].append(run)
    compared = (each for each in by_model.values() if len(each) > 1)
    for same_model in islice(compared, MODELS_DRAWN):
        trials = {run: _trials(run) for run in same_model[: len(charts.LINE_COLOURS)]}
        trials = {run: table for run, table in trials.items() if not table.empty}
        if len(trials) > 1:
            yield _overlay(trials)


def best_so_far(trials: pd.DataFrame, metric: str) -> pd.Series:
    """Give one member's best score after each evaluation, among those on every inner fold."""
    scores = trials[metric].where(_on_every_fold(trials)).set_axis(trials["evaluation"])
    return (scores.cummin() if metric in LOWER_IS_BETTER else scores.cummax()).ffill()


def _overlay(trials: dict[StoredRun, pd.DataFrame]) -> Section:
    """Draw several searches' best scores so far, and compare each with random search."""
    runs, metric = list(trials), _tuning(next(iter(trials))).metric
    labels = [run.params["tuning"] for run in runs]
    if len(set(labels)) < len(labels):
        labels = [run.name for run in runs]
    members = list(trials[runs[0]]["member"].unique())
    figure, panels = charts.panels(len(members), 2 + 4 * len(members), height=3.2)
    for panel, member in zip(panels, members, strict=True):
        for run, label, colour in zip(runs, labels, charts.LINE_COLOURS, strict=False):
            own = trials[run][trials[run]["member"] == member]
            best = best_so_far(own, metric)
            (line,) = panel.plot(best, c=colour, drawstyle="steps-post", label=charts.short(label))
            if _is_random(run):
                line.set(color="k", linestyle="--")
        panel.set(title=member, xlabel="evaluations", ylabel=f"best {metric} on inner folds")
        panel.locator_params("x", integer=True)
    charts.legend(figure, panels[0])

    table = pd.DataFrame(
        {
            "search": labels,
            "evaluations": [trials[run]["evaluation"].max() for run in runs],
            "held-out RPS": [run.metric("rps") for run in runs],
        }
    )
    gaps, verdicts = _against_random(runs, labels)
    text = [
        "The best score so far in the search for each final model. A search chooses by that score, "
        "so a better curve need not mean a better model. The held-out RPS tests that, with a new "
        "search inside each test fold. Low and high are the ends of a 95% t interval.",
        " ".join(verdicts),
    ]
    title = f"The convergence of the searches: {runs[0].params['learner']}"
    return Section(title, "\n".join(text), figure, table.join(gaps), decimals=4)


def _against_random(runs: list[StoredRun], labels: list[str]) -> tuple[pd.DataFrame, list[str]]:
    """Compare each search's held-out RPS with that of random search at the same budget.

    Returns:
        The differences with their intervals, indexed by position in `runs`, and sentences on them.
    """
    randoms = {_tuning(run).trials: n for n, run in enumerate(runs) if _is_random(run)}
    board = Board.of(runs[0].store, [run.entry for run in runs])
    gaps, sentences = {}, []
    for number, (run, label) in enumerate(zip(runs, labels, strict=True)):
        if _is_random(run):
            continue
        random = randoms.get(_tuning(run).trials)
        if random is None:
            sentences.append(f"To judge {label}, sweep tuning=random too, with as many trials.")
            continue
        gap = board.differences("rps", [([number], [random])]).iloc[0]
        gaps[number] = {"less random": gap["difference"], "low": gap["low"], "high": gap["high"]}
        verdict = "is within noise of"
        if gap["high"] < 0:
            verdict = "beats"
        elif gap["low"] > 0:
            verdict = "is worse than"
        sentences.append(f"On held-out cases, {label} {verdict} random search at the same budget.")
    if any(_tuning(run).halving for run in runs):
        sentences.append(
            "Random search dropped poor trials early, and its curve has only the others. "
            "tuning.halving=false scores every trial on every inner fold."
        )
    return pd.DataFrame.from_dict(gaps, orient="index"), sentences


def _trials(run: StoredRun) -> pd.DataFrame:
    """Read the final model's trials, each with its `evaluation` from 1. Empty if it has none."""
    stored = parsed(run_file(run.store, run.entry.run, "trials.json"))
    if not stored:
        return pd.DataFrame()
    trials = pd.DataFrame(**stored)
    trials.insert(1, "evaluation", trials["trial"] + 1)
    return trials


def _on_every_fold(trials: pd.DataFrame) -> pd.Series:
    """Mark one member's trials that were not dropped early."""
    return trials["folds"] == trials["folds"].max()


def _tuning(run: StoredRun) -> Tuning:
    """Give the run's search. Its members differ only in the parameters that they search."""
    return next(member.tuning for member in run.recipe.members if member.tuning)


def _is_random(run: StoredRun) -> bool:
    """Say whether the run's parameters were tuned by random search."""
    return _tuning(run).search.target == RANDOM_SEARCH
