"""How a model, the criteria and a guess do on an outside table, as plain values."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from rockburst.cases.groups import equal_rows
from rockburst.cases.outside import MIN_GROUPS, OutsideTable
from rockburst.cases.overlap import overlap
from rockburst.evaluation.arrivals import answer_in_turn
from rockburst.evaluation.bootstrap import INTERVAL, drawn_means, drawn_scores
from rockburst.evaluation.forward import known_rows, rows_by_drive
from rockburst.evaluation.recent import recent_frequencies
from rockburst.learning import scores
from rockburst.model.answer import GRADED, Answer
from rockburst.model.fitted import Model
from rockburst.task.criteria import Criterion

MAX_GROUPS = 1000
"""More groups than this are pooled before they are resampled, which keeps a large table quick."""
GUESS_SCORES = ("accuracy", "qwk", "rps", "average_precision")

Scores = dict[str, Any]


def parts(model: Model, table: OutsideTable) -> dict[str, np.ndarray]:
    """Give the positions of `all` rows, the `unseen` and the `seen`. An empty part is left out.

    A row is seen if the model was trained on its inputs, perhaps rounded, or on its rock. A model
    that was tested forward is meant for rows like its own, so only equal inputs count there.
    """
    rows, trained = table.measured.values, model.training.inputs
    if _is_scored_in_time_order(model):
        kinds = equal_rows(np.vstack([rows, trained]))
        seen = np.isin(kinds[: len(rows)], kinds[len(rows) :])
    else:
        seen = overlap(model.task, rows, trained).seen
    masks = {"all": np.ones(len(seen), bool), "unseen": ~seen, "seen": seen}
    return {name: np.flatnonzero(mask) for name, mask in masks.items() if mask.any()}


def metrics(model: Model, table: OutsideTable, answer: Answer, rows: np.ndarray) -> Scores:
    """Score the answers for these rows of the table, under the names of a run's metrics."""
    part = Answer(answer.probabilities[rows], *(getattr(answer, name)[rows] for name in GRADED))
    return {"cases": len(rows), **part.scores(table.grades[rows], model.task)}


def answer_as_tested(model: Model, table: OutsideTable) -> Answer:
    """Grade the table's rows. If the model learned row by row in its test, it does so here."""
    answer = model.answer(table.measured)
    if model.card["params"].get("protocol.learning") != "True":
        return answer
    columns = {name: getattr(answer, name).copy() for name in ("probabilities", *GRADED)}
    for rows, known in _in_turn(model, table):
        own = table.measured.values[rows], answer.probabilities[rows], table.grades[rows]
        learned = answer_in_turn(model.learning, *own, known)
        for name, values in columns.items():
            values[rows] = getattr(learned, name)
    return Answer(**columns)


def scorecard(model: Model, table: OutsideTable) -> Scores:
    """Score a model on all rows, and again on the `unseen_cases` and on the `seen_cases`."""
    if _is_scored_in_time_order(model):
        table = table.in_blocks()
    answer, guess = answer_as_tested(model, table), _guess(model, table)
    cards = {
        name: _card(model, table, answer, guess[rows], rows)
        for name, rows in parts(model, table).items()
    }
    return {
        "file": table.name,
        "grades": model.task.grade_names,
        "risk": model.caution.risk,
        "resampled": table.unit,
        "seen": cards["seen"]["cases"] if "seen" in cards else 0,
        **cards["all"],
        "unseen_cases": cards.get("unseen"),
        "seen_cases": cards.get("seen"),
    }


def _is_scored_in_time_order(model: Model) -> bool:
    """Tell whether the model was tested by forecasting later rows from earlier ones."""
    return model.card["params"].get("protocol") == "time"


def _in_turn(model: Model, table: OutsideTable) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Give each drive's rows from the earliest, and how many are graded when each is forecast."""
    steps, gap = table.order.steps(), int(model.card["params"].get("protocol.gap", 0))
    for own in rows_by_drive(table.order.drives):
        rows = own[np.argsort(steps[own], kind="stable")]
        yield rows, known_rows(steps[rows], gap)


def _guess(model: Model, table: OutsideTable) -> np.ndarray:
    """Forecast each row from the frequencies of the grades alone, as a baseline for the model."""
    trained, levels = model.training.grades, len(model.task.grades)
    guess = np.tile(np.bincount(trained, minlength=levels) / len(trained), (len(table.grades), 1))
    if _is_scored_in_time_order(model):
        for rows, known in _in_turn(model, table):
            grades = np.concatenate([trained, table.grades[rows]])
            all_known = np.concatenate([np.arange(len(trained)), len(trained) + known])
            guess[rows] = recent_frequencies(grades, all_known, levels)[len(trained) :]
    return guess


def _card(
    model: Model, table: OutsideTable, answer: Answer, guess: np.ndarray, rows: np.ndarray
) -> Scores:
    """Score the model, the criteria and the guess on some rows. `guess` is for those rows alone."""
    truth, groups, names = table.grades[rows], table.groups[rows], model.task.grade_names
    guessed = scores.forecast_scores(truth, guess, names)
    guessed = {name: guessed[name] for name in GUESS_SCORES if name in guessed}
    if len(names) == 2:
        guessed |= scores.warning_scores(truth == 1, guess[:, 1] > model.caution.risk)
    criteria = {each.name: _criterion(model, table, each, rows) for each in model.task.criteria}
    return {
        **metrics(model, table, answer, rows),
        "intervals": _intervals(truth, answer.probabilities[rows], groups, answer.plan_for[rows]),
        "confusion": scores.confusion(truth, answer.grade[rows], len(names)).tolist(),
        "criteria": {name: card for name, card in criteria.items() if card},
        "guess": {"cases": len(rows), **guessed, "intervals": _intervals(truth, guess, groups)},
    }


def _criterion(model: Model, table: OutsideTable, rule: Criterion, rows: np.ndarray) -> Scores:
    """Score a criterion on the rows that have its feature. Its grade is also its plan."""
    names = model.task.grade_names
    grade = rule.grade(model.task.features(table.measured.values[rows], [rule.feature])[:, 0])
    rows, grade = rows[grade >= 0], grade[grade >= 0]
    if not len(rows):
        return {}
    truth = table.grades[rows]
    graded = scores.grade_scores(truth, grade, names)
    intervals = _intervals(truth, np.eye(len(names))[grade], table.groups[rows], grade)
    intervals.pop("rps", None)
    return {
        "cases": len(rows),
        **{name: graded[name] for name in ("accuracy", "qwk")},
        **scores.plan_scores(truth, grade, names),
        "intervals": intervals,
    }


def _intervals(
    truth: np.ndarray,
    probabilities: np.ndarray,
    groups: np.ndarray,
    plan_for: np.ndarray | None = None,
) -> dict[str, list[float]]:
    """Give 95% intervals of the main scores, or none if there are too few groups to resample."""
    if len(np.unique(groups)) < MIN_GROUPS:
        return {}
    groups = groups % MAX_GROUPS
    draws = drawn_scores(truth, probabilities, groups)
    if plan_for is not None:
        draws = draws.join(drawn_means(pd.DataFrame({"plan_covers": truth <= plan_for}), groups))
    if plan_for is not None and probabilities.shape[1] == 2:
        for name, cases in (("hit_rate", truth == 1), ("false_alarm_rate", truth == 0)):
            shares = drawn_means(
                pd.DataFrame({"all": cases, "warned": cases & (plan_for == 1)}), groups
            )
            draws[name] = shares["warned"] / shares["all"]
    draws = draws.dropna(axis="columns", how="all")
    return {str(name): values.quantile(INTERVAL).tolist() for name, values in draws.items()}
