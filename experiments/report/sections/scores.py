"""How well the reported run did: its scores, plan, confusion matrix, ROC curves and calibration."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.metrics import auc, roc_curve

from experiments.report import charts, meanings, pictures
from experiments.report.runs import ReportedRun
from experiments.report.section import Section
from experiments.selection import standings
from rockburst.evaluation.bootstrap import INTERVAL, drawn_scores
from rockburst.learning.scores import forecast_scores

BINS = 8
SCORES = {
    "rps": ("RPS", "the error of the probabilities; 0 is perfect"),
    "accuracy": ("accuracy", "the share of the cases whose most likely grade was right"),
    "qwk": ("QWK", "agreement beyond chance, where a far miss costs more; 1 is perfect"),
    "kappa": ("kappa", "agreement beyond chance, where every miss costs the same"),
    "macro_f1": ("macro-F1", "the mean F1 of the grades; 1 is perfect"),
    "f1": ("weighted F1", "the same, with each grade weighted by its cases"),
    "auc": ("macro AUC", "the mean area under the grades' ROC curves; 0.5 is guessing"),
    "log_loss": ("log loss", "the penalty for giving the truth a low probability; 0 is perfect"),
}
"""By metric, its title and its meaning."""
TITLES = {name: title for name, (title, _) in SCORES.items()}
OUTSIDE = ("rps", "accuracy", "qwk")
BY_GRADE = {"precision": "precision", "recall": "recall", "f1": "F1", "auc": "AUC"}


def sections(reported: ReportedRun) -> Iterator[Section]:
    """Give the sections that need only the run's held-out answers and its metrics."""
    # The stored answers give every score, also one that the run did not log.
    grades = reported.task.grade_names
    by_test = [forecast_scores(*reported.forecasts(test), grades) for test in reported.tests]
    scores, pooled = pd.DataFrame(by_test).mean(), pd.concat(reported.tests)
    yield _overall(reported, scores, pooled)
    # Under the papers' protocol, the plan and the range were scored with the leak.
    if reported.split != "paper" and not reported.made_elsewhere:
        yield _plan_section(reported)
    if "test_file" in reported.entry.run.data.tags:
        yield _outside(reported)
    yield _confusion(reported, scores, pooled)
    yield _roc(reported)
    yield _calibration(reported, pooled)


def mean_roc(forecasts: list[tuple[np.ndarray, np.ndarray]], level: int) -> tuple[pd.Series, float]:
    """Average one grade's ROC curve, and the area under it, over several tests.

    Args:
        forecasts: Each test's true grades, (cases,), and probabilities, (cases, grades).
        level: The grade, counted from 0.

    Returns:
        The true positive rate, indexed by the false positive rate, and the area. If no test has
        cases both with and without the grade, the curve is empty and the area is NaN.
    """
    curves = [
        roc_curve(truth == level, probabilities[:, level])[:2]
        for truth, probabilities in forecasts
        if 0 < np.sum(truth == level) < len(truth)
    ]
    if not curves:
        return pd.Series(dtype=float), np.nan
    rates = np.linspace(0, 1, 501)
    mean = np.mean([np.interp(rates, *curve) for curve in curves], axis=0)
    return pd.Series([0, *mean], [0, *rates]), float(np.mean([auc(*curve) for curve in curves]))


def _overall(reported: ReportedRun, scores: pd.Series, pooled: pd.DataFrame) -> Section:
    """Tabulate the run's held-out scores, each with its 95% interval and its meaning."""
    draws = drawn_scores(*reported.forecasts(pooled), pooled["site"].to_numpy())
    low, high = draws.quantile(INTERVAL).to_dict("records")
    columns = {"value": scores, "low": low, "high": high}
    notes = [
        f"All its scores are on held-out answers ({standings.caption(reported.board)}). Low and "
        "high are the ends of a 95% percentile interval."
    ]
    if reported.corrected and len(reported.board.entries) > 1:
        columns["corrected"] = reported.corrected
        notes.append("Corrected is the score less the luck of having been chosen among several.")
    notes.append(f"Its run in MLflow is {reported.entry.run.info.run_id}.")
    columns["meaning"] = {name: meaning for name, (_, meaning) in SCORES.items()}
    table = pd.DataFrame(columns, list(SCORES)).rename(TITLES).reset_index(names="score")
    text = f"{reported.standing}\n{' '.join(notes)}"
    return Section(f"{reported.role}: {reported.name}", text, table=table)


def _plan_section(reported: ReportedRun) -> Section:
    """Make the section on how often the grade to plan for, and the range, held the truth."""
    task, worst = reported.task, reported.task.grade_names[-1]
    sentences = [
        "The plan is the grade to design for: the lowest one whose chance of being exceeded is at "
        "most the chosen risk. The range is the span of grades that should hold the truth.",
        *standings.plan_lines(reported.store, reported.entry),
    ]
    for rule in task.criteria:
        if rule.name == task.baseline:
            meaning = meanings.rule_in_words(rule, task)
            sentences.append(f"The {rule.title or rule.name} is {meaning}.")
    if len(task.grades) == 2 or np.isnan(reported.metric("plan_covers")):
        return Section("The plan and the range", " ".join(sentences))
    shares = {
        "the plan covers the truth": "plan_covers",
        "the plan is two grades too low": "plan_under_by_two",
        "the plan is two grades too high": "plan_over_by_two",
        f"the plan is {worst}": f"plan_{worst}_share",
        f"{worst} cases are planned as {worst}": f"plan_{worst}_recall",
        "the range holds the truth": "range_coverage",
    }
    table = pd.DataFrame(
        {"how often": list(shares), "share": map(reported.metric, shares.values())}
    )
    return Section("The plan and the range", " ".join(sentences), table=table)


def _outside(reported: ReportedRun) -> Section:
    """Tabulate the final model's scores on the separate test table, `data.test`."""
    cases, seen = round(reported.metric("test_cases")), round(reported.metric("test_seen"))
    parts = [("all", "test", cases)]
    if seen:
        parts += [("new to the model", "test_unseen", cases - seen), ("seen", "test_seen", seen)]
    table = pd.DataFrame(
        {"which cases": part, "count": count}
        | {TITLES[score]: reported.metric(f"{prefix}_{score}") for score in OUTSIDE}
        for part, prefix, count in parts
        if count
    )
    text = (
        f"The final model on {reported.entry.run.data.tags['test_file']}, by which nothing was "
        f"chosen. It was trained on {seen:,} of these cases, or on near copies, and only the "
        "others test it."
    )
    return Section("The outside test", text, table=table)


def _confusion(reported: ReportedRun, scores: pd.Series, pooled: pd.DataFrame) -> Section:
    """Draw the confusion matrix, and tabulate the scores of each grade."""
    grades = reported.task.grade_names
    figure, (panel,) = charts.panels(width=2.6 + 0.5 * len(grades), height=1.4 + 0.4 * len(grades))
    pictures.draw_confusion(panel, reported)
    table = pd.DataFrame(
        {"grade": grade, "tests": int(np.sum(pooled["truth"] == level))}
        | {title: scores.get(f"{grade}_{name}") for name, title in BY_GRADE.items()}
        for level, grade in enumerate(grades)
    )
    text = (
        "Right answers lie on the diagonal. A case counts once for each split and seed. Precision "
        "is the share of the cases given a grade that have it, recall is the share of those that "
        "have it that were given it, and F1 is the harmonic mean of the two."
    )
    return Section("Confusion matrix and scores by grade", text, figure, table)


def _roc(reported: ReportedRun) -> Section:
    """Draw each grade's ROC curve against the other grades, averaged over the tests."""
    names, forecasts = reported.task.grade_names, list(map(reported.forecasts, reported.tests))
    figure, (panel,) = charts.panels(width=4.2, height=3.6)
    for level, colour in enumerate(charts.grade_colours(len(names))):
        curve, area = mean_roc(forecasts, level)
        if len(curve):
            panel.plot(curve, c=colour, label=f"{names[level]} (AUC {area:.2f})")
    panel.axline((0, 0), (1, 1), c="k", lw=0.6)
    panel.set(xlabel="false positive rate", ylabel="true positive rate")
    panel.legend(loc="lower right")
    text = (
        "The share of a grade's cases that are caught, against the share of the other cases that "
        "raise a false alarm, as the mean over splits and seeds. The diagonal is guessing."
    )
    return Section("ROC curves", text, figure)


def _calibration(reported: ReportedRun, pooled: pd.DataFrame) -> Section:
    """Draw each grade's stated probabilities against how often they came true."""
    names, (truth, probabilities) = reported.task.grade_names, reported.forecasts(pooled)
    figure, (panel,) = charts.panels(width=4.2, height=3.6)
    for level, colour in enumerate(charts.grade_colours(len(names))):
        pairs = pd.DataFrame({"stated": probabilities[:, level], "observed": truth == level})
        bins = pairs.groupby(np.minimum(pairs["stated"] * BINS, BINS - 1).astype(int))
        stated, observed = bins.mean().T.to_numpy()
        panel.plot(stated, observed, c=colour, label=names[level])
        panel.scatter(stated, observed, s=200 * np.sqrt(bins.size() / len(pairs)), color=colour)
    panel.axline((0, 0), (1, 1), c="k", lw=0.6)
    panel.set(xlabel="stated probability", ylabel="share that came true")
    panel.legend(loc="upper left")
    text = "Honest probabilities lie on the diagonal. A larger dot holds more cases."
    return Section("Calibration", text, figure)
