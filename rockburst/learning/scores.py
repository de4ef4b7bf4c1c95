"""How good a set of answers is. Grades are whole numbers from 0, the mildest.

Everything about grades follows from one confusion matrix. A sweep scores thousands of small
sets, where scikit-learn's input checks would cost more than the fits of the quick learners.
"""

from collections.abc import Sequence

import numpy as np

LOWER_IS_BETTER = ("rps", "log_loss")
TUNABLE = (*LOWER_IS_BETTER, "accuracy", "f1", "macro_f1", "kappa", "qwk")


def gaps(levels: int) -> np.ndarray:
    """Tabulate the predicted grade (column) minus the true one (row), for `levels` grades."""
    return np.arange(levels) - np.arange(levels)[:, None]


def confusion(truth: np.ndarray, grade: np.ndarray, levels: int) -> np.ndarray:
    """Count how many cases of each true grade (row) were given each grade (column)."""
    return np.bincount(truth * levels + grade, minlength=levels**2).reshape(levels, levels)


def rps(truth: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """Give each case's ranked probability score. Probabilities may have extra leading axes."""
    at_most = truth[:, None] <= np.arange(probabilities.shape[-1] - 1)
    return np.mean((np.cumsum(probabilities, axis=-1)[..., :-1] - at_most) ** 2, axis=-1)


def kappa(counts: np.ndarray, quadratic: bool = False) -> np.ndarray:
    """Give Cohen's kappa of confusion matrices, which may have extra leading axes."""
    gap = gaps(counts.shape[-1])
    cost = gap**2 if quadratic else gap != 0
    chance = counts.sum(axis=-1, keepdims=True) * counts.sum(axis=-2, keepdims=True)
    expected = np.asarray((chance * cost).sum(axis=(-2, -1)), float)
    observed = (counts * cost).sum(axis=(-2, -1)) * counts.sum(axis=(-2, -1))
    return _ratio(expected - observed, expected)


def grade_scores(truth: np.ndarray, grade: np.ndarray, names: Sequence[str]) -> dict[str, float]:
    """Score one predicted grade for each case. `names` are those of all the grades."""
    counts, gap = confusion(truth, grade, len(names)), gaps(len(names))
    shares = counts / counts.sum()
    actual, predicted, right = shares.sum(axis=1), shares.sum(axis=0), shares.diagonal()
    by_grade = {
        "precision": _ratio(right, predicted),
        "recall": _ratio(right, actual),
        "f1": _ratio(2 * right, actual + predicted),
    }
    scores = {
        "accuracy": right.sum(),
        **{name: values @ actual for name, values in by_grade.items()},
        "macro_f1": by_grade["f1"][actual + predicted > 0].mean(),
        "kappa": kappa(shares),
        "qwk": kappa(shares, quadratic=True),
        "under_by_two": shares[gap <= -2].sum(),
        "over_by_two": shares[gap >= 2].sum(),
        **{
            f"{names[level]}_{name}": values[level]
            for name, values in by_grade.items()
            for level in np.flatnonzero(actual).tolist()
        },
    }
    return {name: float(value) for name, value in scores.items()}


def forecast_scores(
    truth: np.ndarray, probabilities: np.ndarray, names: Sequence[str]
) -> dict[str, float]:
    """Score probabilities of the shape (cases, grades), and the most likely grades."""
    of_truth = probabilities[np.arange(len(truth)), truth]
    areas = {
        f"{name}_auc": _auc(truth == level, probabilities[:, level])
        for level, name in enumerate(names)
        if 0 < np.sum(truth == level) < len(truth)
    }
    scores = {
        **grade_scores(truth, probabilities.argmax(axis=1), names),
        "rps": float(rps(truth, probabilities).mean()),
        "log_loss": float(-np.log(np.maximum(of_truth, np.finfo(float).eps)).mean()),
        **areas,
        **({"auc": float(np.mean(list(areas.values())))} if areas else {}),
    }
    if len(names) == 2 and truth.any():
        scores["average_precision"] = _average_precision(truth == 1, probabilities[:, 1])
    return scores


def plan_scores(truth: np.ndarray, plan_for: np.ndarray, names: Sequence[str]) -> dict[str, float]:
    """Score how often a plan is enough, and what that costs.

    With two grades, a plan for the worse one is a warning, and `warning_scores` are added.
    """
    scores, worst = grade_scores(truth, plan_for, names), names[-1]
    # Always planning for the worst grade has an excess of 1, and never doing so a shortfall of 1.
    excess = np.maximum(plan_for - truth, 0).sum() / max(np.sum(len(names) - 1 - truth), 1)
    shortfall = np.maximum(truth - plan_for, 0).sum() / max(truth.sum(), 1)
    wanted = (f"{worst}_recall", "under_by_two", "over_by_two")
    return {
        "plan_covers": float(np.mean(truth <= plan_for)),
        **{f"plan_{name}": scores[name] for name in wanted if name in scores},
        "plan_excess": float(excess),
        "plan_skill": float(1 - excess - shortfall),
        f"plan_{worst}_share": float(np.mean(plan_for == len(names) - 1)),
        **(warning_scores(truth == 1, plan_for == 1) if len(names) == 2 else {}),
    }


def warning_scores(happened: np.ndarray, warned: np.ndarray) -> dict[str, float]:
    """Count the hits, misses and false alarms of some warnings, and give their rates.

    A rate of nothing, such as the precision of a model that never warns, is 0.

    >>> scores = warning_scores(np.array([1, 1, 0, 0]) == 1, np.array([1, 0, 1, 0]) == 1)
    >>> scores["hits"], scores["misses"], scores["false_alarms"], scores["hit_rate"]
    (1.0, 1.0, 1.0, 0.5)
    """
    (quiet, false_alarms), (misses, hits) = confusion(happened, warned, 2).astype(float).tolist()
    return {
        "hits": hits,
        "misses": misses,
        "false_alarms": false_alarms,
        "hit_rate": hits / max(hits + misses, 1),
        "false_alarm_rate": false_alarms / max(false_alarms + quiet, 1),
        "alarm_precision": hits / max(hits + false_alarms, 1),
        "base_rate": (hits + misses) / len(happened),
    }


def range_scores(truth: np.ndarray, low: np.ndarray, high: np.ndarray) -> dict[str, float]:
    """Score how often the range from `low` to `high` holds the truth, and how wide it is."""
    return {
        "range_coverage": float(np.mean((low <= truth) & (truth <= high))),
        "range_width": float(np.mean(high - low + 1)),
    }


def _average_precision(positive: np.ndarray, score: np.ndarray) -> float:
    """The mean, over the positive cases, of the precision of warning from their score upwards."""
    thresholds = score[positive]
    hits = len(thresholds) - np.searchsorted(np.sort(thresholds), thresholds)
    warnings = len(score) - np.searchsorted(np.sort(score), thresholds)
    return float(np.mean(hits / warnings))


def _auc(positive: np.ndarray, score: np.ndarray) -> float:
    """The chance that a positive case scores above a negative one. A tie counts half."""
    negatives = np.sort(score[~positive])
    below, up_to = (np.searchsorted(negatives, score[positive], side) for side in ("left", "right"))  # type: ignore[call-overload]
    return float(np.mean(below + up_to) / 2 / len(negatives))


def _ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """Divide two arrays, and give 0 wherever the divisor is not above zero."""
    return np.divide(top, bottom, out=np.zeros_like(bottom), where=bottom > 0)
