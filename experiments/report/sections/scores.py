"""How well the shown run did: its scores, confusion matrix, calibration and ROC curves."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.metrics import roc_curve

from experiments.report import charts
from experiments.report.section import Section
from experiments.report.shown import Shown
from experiments.selection import standings
from rockburst.evaluation.bootstrap import INTERVAL, drawn_scores
from rockburst.learning.scores import confusion, forecast_scores

BINS = 8
TITLES = {
    "rps": "RPS",
    "accuracy": "accuracy",
    "qwk": "QWK",
    "kappa": "kappa",
    "macro_f1": "macro-F1",
    "f1": "weighted F1",
    "auc": "macro AUC",
    "log_loss": "log loss",
}
OUTSIDE = ("rps", "accuracy", "qwk")
BY_GRADE = {"precision": "precision", "recall": "recall", "f1": "F1", "auc": "AUC"}


def sections(shown: Shown) -> Iterator[Section]:
    # Scored anew from the stored answers, because runs of format 1 logged fewer metrics.
    each = [forecast_scores(*shown.forecasts(test), shown.task.grade_names) for test in shown.tests]
    scores, pooled = pd.DataFrame(each).mean(), pd.concat(shown.tests)
    yield _overall(shown, scores, pooled)
    yield from _plan(shown)
    yield from _outside(shown)
    yield _confusion(shown, scores, pooled)
    yield _roc(shown, scores)
    yield _calibration(shown, pooled)


def _overall(shown: Shown, scores: pd.Series, pooled: pd.DataFrame) -> Section:
    draws = drawn_scores(*shown.forecasts(pooled), pooled["site"].to_numpy())
    low, high = draws.quantile(INTERVAL).to_dict("records")
    table = pd.DataFrame({"value": scores, "95% low": low, "95% high": high}, list(TITLES))
    text = (
        f"{shown.standing} All its scores are on held-out answers "
        f"({standings.caption(shown.board)}). Guessing the grades' frequencies has an RPS of "
        f"{shown.metric('frequency_rps'):.3f}. Run {shown.entry.run.info.run_id}."
    )
    table = table.rename(TITLES).rename_axis("score").reset_index()
    return Section(f"{shown.role}: {shown.entry.name}", text, table=table)


def _plan(shown: Shown) -> Iterator[Section]:
    if shown.split == "paper":
        return  # Its plan and range were scored with the leak.
    task, logged = shown.task, shown.entry.run.data.metrics
    worst = [f"plan_{task.grade_names[-1]}_{name}" for name in ("share", "recall")]
    shares = {
        "the plan covers the truth": "plan_covers",
        "the plan is two grades too low": "plan_under_by_two",
        "the plan is two grades too high": "plan_over_by_two",
        f"the plan is {task.grade_names[-1]}": worst[0],
        f"{task.grade_names[-1]} cases are planned as such": worst[1],
        "the range holds the truth": "range_coverage",
    }
    rows = [
        (title, shown.metric(name))
        for title, name in shares.items()
        if name in (*logged, *worst) and (len(task.grades) > 2 or not name.endswith("by_two"))
    ]
    table = pd.DataFrame(rows, columns=["how often", "share"]) if "plan_covers" in logged else None
    text = " ".join(standings.plan_lines(shown.store, shown.entry))
    yield Section("The plan and the range", text, table=table)


def _outside(shown: Shown) -> Iterator[Section]:
    if name := shown.entry.run.data.tags.get("test_file"):
        parts = {"all": "test", "new to the model": "test_unseen", "seen in training": "test_seen"}
        cases, seen = (round(shown.metric(count)) for count in ("test_cases", "test_seen"))
        table = pd.DataFrame(
            {"which cases": part, "count": count}
            | {TITLES[score]: shown.metric(f"{prefix}_{score}") for score in OUTSIDE}
            for (part, prefix), count in zip(
                parts.items(), (cases, cases - seen, seen), strict=True
            )
            if count and (seen or part == "all")
        )
        text = (
            f"The final model on {name}, by which nothing was chosen. It was trained on {seen:,} "
            "of these cases, or on near copies, and only the others test it."
        )
        yield Section("The outside test", text, table=table)


def _confusion(shown: Shown, scores: pd.Series, pooled: pd.DataFrame) -> Section:
    names = list(shown.task.grade_names)
    counts = confusion(pooled["truth"].to_numpy(), pooled["grade"].to_numpy(), len(names))
    figure, (panel,) = charts.panels(width=2.6 + 0.5 * len(names), height=2 + 0.4 * len(names))
    charts.heatmap(panel, pd.DataFrame(counts, names, names), ".0f", cmap="Blues")
    panel.set(xlabel="most likely grade", ylabel="true grade")
    table = pd.DataFrame(
        {"grade": grade, "tests": tests}
        | {title: scores.get(f"{grade}_{name}") for name, title in BY_GRADE.items()}
        for grade, tests in zip(names, counts.sum(axis=1), strict=True)
    )
    text = "A case counts once for each fold assignment and seed."
    return Section("Confusion matrix and scores by grade", text, figure, table)


def mean_roc(forecasts: list[tuple[np.ndarray, np.ndarray]], level: int) -> pd.Series:
    """One grade's true positive rate by false positive rate, as the mean over some tests."""
    rates = np.linspace(0, 1, 501)
    curves = [
        np.interp(rates, *roc_curve(truth == level, probabilities[:, level])[:2])
        for truth, probabilities in forecasts
        if 0 < np.sum(truth == level) < len(truth)
    ]
    return pd.Series([0, *np.mean(curves, axis=0)], [0, *rates])


def _roc(shown: Shown, scores: pd.Series) -> Section:
    names, forecasts = shown.task.grade_names, list(map(shown.forecasts, shown.tests))
    figure, (panel,) = charts.panels(width=4.6, height=4.2)
    lines = []
    for level, colour in enumerate(charts.grade_colours(len(names))):
        if (area := scores.get(f"{names[level]}_auc")) is not None:
            label = f"{names[level]} (AUC {area:.2f})"
            lines += panel.plot(mean_roc(forecasts, level), c=colour, label=label)
    panel.axline((0, 0), (1, 1), c="k", lw=0.6)
    panel.set(xlabel="false positive rate", ylabel="true positive rate")
    panel.legend(handles=lines, loc="lower right")
    text = "Each grade against all the others, as the mean over fold assignments and seeds."
    return Section("ROC curves", text, figure)


def _calibration(shown: Shown, pooled: pd.DataFrame) -> Section:
    names, (truth, probabilities) = shown.task.grade_names, shown.forecasts(pooled)
    figure, (panel,) = charts.panels(width=4.6, height=4.2)
    for level, colour in enumerate(charts.grade_colours(len(names))):
        pairs = pd.DataFrame({"stated": probabilities[:, level], "came": truth == level})
        bins = pairs.groupby(np.minimum(pairs["stated"] * BINS, BINS - 1).astype(int))
        stated, came = bins.mean().T.to_numpy()
        panel.plot(stated, came, c=colour, label=names[level])
        panel.scatter(stated, came, s=200 * np.sqrt(bins.size() / len(pairs)), color=colour)
    panel.axline((0, 0), (1, 1), c="k", lw=0.6)
    panel.set(xlabel="stated probability", ylabel="share that came true")
    panel.legend()
    text = "Honest probabilities lie on the diagonal. A larger dot holds more cases."
    return Section("Calibration", text, figure)
