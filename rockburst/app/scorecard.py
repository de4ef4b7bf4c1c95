"""How a model, the criteria and a guess do on an outside table, as plain values."""

from typing import Any

import numpy as np
import pandas as pd

from rockburst.cases.outside import MIN_GROUPS, OutsideTable
from rockburst.cases.overlap import overlap
from rockburst.evaluation.bootstrap import INTERVAL, drawn_means, drawn_scores
from rockburst.learning import scores
from rockburst.model.answer import Answer
from rockburst.model.fitted import Model
from rockburst.task.criteria import Criterion

MAX_GROUPS = 1000
"""More groups than this are pooled before they are resampled, which keeps a large table quick."""

Scores = dict[str, Any]


def parts(model: Model, table: OutsideTable) -> dict[str, np.ndarray]:
    """The rows that are `all`, `unseen` and `seen`. A part with no rows is left out.

    A row is seen if the model was trained on its inputs, perhaps rounded, or on its rock.
    """
    seen = overlap(model.task, table.measured.values, model.training.inputs).seen
    masks = {"all": np.ones(len(seen), bool), "unseen": ~seen, "seen": seen}
    return {name: np.flatnonzero(mask) for name, mask in masks.items() if mask.any()}


def metrics(model: Model, table: OutsideTable, answer: Answer, rows: np.ndarray) -> Scores:
    """A run's metrics, for these rows of the table."""
    part = Answer(**{name: values[rows] for name, values in vars(answer).items()})
    return {"cases": len(rows), **part.scores(table.grades[rows], model.task)}


def scorecard(model: Model, table: OutsideTable) -> Scores:
    """The scores on all rows, and the same again for the `unseen_cases` and the `seen_cases`."""
    answer = model.answer(table.measured)
    cards = {name: _card(model, table, answer, rows) for name, rows in parts(model, table).items()}
    return {
        "file": table.name,
        "grades": model.task.grade_names,
        "resampled": table.unit,
        "seen": cards["seen"]["cases"] if "seen" in cards else 0,
        **cards["all"],
        "unseen_cases": cards.get("unseen"),
        "seen_cases": cards.get("seen"),
    }


def _card(model: Model, table: OutsideTable, answer: Answer, rows: np.ndarray) -> Scores:
    truth, groups, levels = table.grades[rows], table.groups[rows], len(model.task.grades)
    covered = truth <= answer.plan_for[rows]
    shares = np.bincount(model.training.grades, minlength=levels) / len(model.training)
    guess = np.tile(shares, (len(rows), 1))
    guessed = scores.forecast_scores(truth, guess, model.task.grade_names)
    criteria = {each.name: _criterion(model, table, each, rows) for each in model.task.criteria}
    return {
        **metrics(model, table, answer, rows),
        "intervals": _intervals(truth, answer.probabilities[rows], groups, covered),
        "confusion": scores.confusion(truth, answer.grade[rows], levels).tolist(),
        "criteria": {name: card for name, card in criteria.items() if card},
        "guess": {
            "cases": len(rows),
            **{name: guessed[name] for name in ("accuracy", "qwk", "rps")},
            "intervals": _intervals(truth, guess, groups),
        },
    }


def _criterion(model: Model, table: OutsideTable, rule: Criterion, rows: np.ndarray) -> Scores:
    """On the rows that have its feature. Its grade is also its plan. It states no probabilities."""
    names = model.task.grade_names
    grade = rule.grade(model.task.features(table.measured.values[rows], [rule.feature])[:, 0])
    rows, grade = rows[grade >= 0], grade[grade >= 0]
    if not len(rows):
        return {}
    truth = table.grades[rows]
    graded = scores.grade_scores(truth, grade, names)
    intervals = _intervals(truth, np.eye(len(names))[grade], table.groups[rows], truth <= grade)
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
    covered: np.ndarray | None = None,
) -> dict[str, list[float]]:
    """95% intervals, or none if there are too few groups to resample."""
    if len(np.unique(groups)) < MIN_GROUPS:
        return {}
    groups = groups % MAX_GROUPS
    draws = drawn_scores(truth, probabilities, groups)
    if covered is not None:
        draws = draws.join(drawn_means(pd.DataFrame({"plan_covers": covered}), groups))
    return {str(name): values.quantile(INTERVAL).tolist() for name, values in draws.items()}
