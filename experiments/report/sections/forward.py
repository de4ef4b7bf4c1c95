"""For a forward test: the forecast beside the outcomes, and what a shuffled test would claim."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from experiments.config.params import logged_protocol
from experiments.report import charts
from experiments.report.runs import ReportedRun
from experiments.report.section import Section
from experiments.report.sections.learning import Refit, held_out_probabilities
from rockburst.cases.rows import Rows, group_folds
from rockburst.cases.table import ORDER_LABEL
from rockburst.evaluation.bootstrap import INTERVAL, drawn_means
from rockburst.evaluation.forward import ForwardProtocol, ForwardSplit, rows_by_drive
from rockburst.evaluation.protocols import forward_split
from rockburst.evaluation.splits import Folds, Split
from rockburst.learning.scores import forecast_scores, rps

SHUFFLED_TITLE = "Forward against shuffled"
MOST_DRIVES = 4
TICKS = 5
COLOURS = ("black", *charts.LINE_COLOURS[:2])


def along_time(reported: ReportedRun) -> Iterator[Section]:
    """Draw the forecast, the baseline and the outcomes along time, or along the longest drives."""
    if reported.split != "time":
        return
    split, levels = _split(reported), np.arange(len(reported.task.grades))
    tested = split.mask(Folds(split.tests))
    truth, probabilities = reported.forecasts(reported.tests[0])
    lines = pd.DataFrame(
        {
            "observed": truth,
            "the model": probabilities @ levels,
            "recent frequency": split.baseline()[tested] @ levels,
        }
    )
    drives, labels = split.drives[tested], reported.rows[ORDER_LABEL][tested].astype(str).to_numpy()
    longest = sorted(rows_by_drive(drives), key=len, reverse=True)[:MOST_DRIVES]
    window = round(np.sqrt(len(split.rows)))
    figure = Figure((charts.PAGE_INCHES, 0.6 + 2.2 * len(longest)), layout="constrained")
    panels = figure.subplots(len(longest), squeeze=False)[:, 0]
    for panel, rows in zip(panels, longest, strict=True):
        places = np.arange(len(rows))
        panel.plot(places, truth[rows], "|", c=charts.GREY, alpha=0.5, label="each case")
        means = lines.iloc[rows].rolling(window, center=True, min_periods=1).mean()
        for (name, values), colour in zip(means.items(), COLOURS, strict=True):
            panel.plot(places, values, c=colour, label=name)
        ticks = np.unique(np.linspace(0, len(rows) - 1, TICKS).astype(int))
        panel.set_xticks(ticks, labels[rows][ticks])
        panel.set_yticks(levels, reported.task.grade_names)
        panel.set(title=drives[rows[0]], ylabel="mean grade")
    charts.legend(figure, panels[0])
    text = (
        "Each tested case in its order, and the observed and forecast grades as running means of "
        f"{window} cases. Each forecast was made from earlier cases alone. A model that stays "
        "above or below what was observed has not kept up with a change in the ground."
    )
    if len(set(drives)) > MOST_DRIVES:
        text += f" The {MOST_DRIVES} longest drives are drawn."
    yield Section("Forecast and outcomes in order", text, figure)


def beside_shuffled(reported: ReportedRun, full: bool) -> Iterator[Section]:
    """Refit the recipe on shuffled folds, and score the same cases both ways."""
    if reported.split != "time":
        return
    if not full and any(member.tuning for member in reported.recipe.members):
        yield Section(SHUFFLED_TITLE, "This recipe takes many fits. Add --full to shuffle it.")
        return
    forward = _split(reported)
    tested, single = forward.mask(Folds(forward.tests)), np.arange(len(forward.rows))
    rows = Rows(forward.rows.inputs, forward.rows.grades, single)
    folds = group_folds(single, forward.protocol.folds, seed=0)
    shuffled = Split(forward.task, rows, folds, forward.sites, forward.real)
    refits = [Refit(reported.recipe, shuffled, Folds([fold]), False) for fold in shuffled.tests]
    probabilities = held_out_probabilities(shuffled, refits)
    forecasts = {
        "forward": (reported.forecasts(reported.tests[0])[1], forward.baseline()[tested]),
        "shuffled": (probabilities[tested], shuffled.baseline()[tested]),
    }
    table = pd.DataFrame(
        {"test": name} | _scores(forward, tested, *pair) for name, pair in forecasts.items()
    )
    text = (
        "The same recipe and the same cases, tested in two ways. In the shuffled test, a model "
        "also learns from the cases just before and after the one that it is asked about, and its "
        "baseline is the frequency of each grade in the whole table. Only the forward test says "
        "what to expect of a forecast. The gain is the baseline's RPS less the model's, with a 95% "
        "interval from resampling blocks of neighbouring cases."
    )
    yield Section(SHUFFLED_TITLE, text, table=table)


def _split(reported: ReportedRun) -> ForwardSplit:
    """Rebuild the run's split from its cases and its params."""
    protocol = logged_protocol(reported.params)
    assert isinstance(protocol, ForwardProtocol)
    return forward_split(reported.task, reported.rows, protocol)


def _scores(
    split: Split, tested: np.ndarray, model: np.ndarray, baseline: np.ndarray
) -> dict[str, float]:
    """Score a model's and a baseline's probabilities for the tested rows."""
    truth = split.rows.grades[tested]
    scores = forecast_scores(truth, model, split.task.grade_names)
    gains = pd.DataFrame({"gain": rps(truth, baseline) - rps(truth, model)})
    low, high = drawn_means(gains, split.sites[tested])["gain"].quantile(INTERVAL)
    return {
        "QWK": scores["qwk"],
        "AUC": scores.get("auc", np.nan),
        "RPS": scores["rps"],
        "baseline's RPS": rps(truth, baseline).mean(),
        "gain": gains["gain"].mean(),
        "gain low": low,
        "gain high": high,
    }
