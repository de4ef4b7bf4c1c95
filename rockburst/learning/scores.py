"""How good a set of answers is. Grades are whole numbers from 0, the mildest.

Everything about grades follows from one confusion matrix. A sweep scores thousands of small
sets, where scikit-learn's input checks would cost more than the fits of the quick learners.
"""

from collections.abc import Sequence

import numpy as np

LOWER_IS_BETTER = ("rps", "log_loss")
TUNABLE = (*LOWER_IS_BETTER, "accuracy", "f1", "macro_f1", "kappa", "qwk")


def gaps(levels: int) -> np.ndarray:
    """The predicted grade (column) minus the true one (row)."""
    return np.arange(levels) - np.arange(levels)[:, None]


def confusion(truth: np.ndarray, grade: np.ndarray, levels: int) -> np.ndarray:
    """How many cases of each true grade (row) were given each grade (column)."""
    return np.bincount(truth * levels + grade, minlength=levels**2).reshape(levels, levels)


def rps(truth: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """Each case's ranked probability score. Probabilities may have extra leading axes."""
    at_most = truth[:, None] <= np.arange(probabilities.shape[-1] - 1)
    return np.mean((np.cumsum(probabilities, axis=-1)[..., :-1] - at_most) ** 2, axis=-1)


def kappa(counts: np.ndarray, quadratic: bool = False) -> np.ndarray:
    """Cohen's kappa of confusion matrices, which may have extra leading axes."""
    gap = gaps(counts.shape[-1])
    cost = gap**2 if quadratic else gap != 0
    chance = counts.sum(axis=-1, keepdims=True) * counts.sum(axis=-2, keepdims=True)
    expected = np.asarray((chance * cost).sum(axis=(-2, -1)), float)
    observed = (counts * cost).sum(axis=(-2, -1)) * counts.sum(axis=(-2, -1))
    return _ratio(expected - observed, expected)


def grade_scores(truth: np.ndarray, grade: np.ndarray, names: Sequence[str]) -> dict[str, float]:
    """The scores of one grade for each case. `names` are those of all the grades."""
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
    """The scores of probabilities, and of the grades that they make most likely."""
    of_truth = probabilities[np.arange(len(truth)), truth]
    areas = {
        f"{name}_auc": _auc(truth == level, probabilities[:, level])
        for level, name in enumerate(names)
        if 0 < np.sum(truth == level) < len(truth)
    }
    return {
        **grade_scores(truth, probabilities.argmax(axis=1), names),
        "rps": float(rps(truth, probabilities).mean()),
        "log_loss": float(-np.log(np.maximum(of_truth, np.finfo(float).eps)).mean()),
        **areas,
        **({"auc": float(np.mean(list(areas.values())))} if areas else {}),
    }


def plan_scores(truth: np.ndarray, plan_for: np.ndarray, names: Sequence[str]) -> dict[str, float]:
    """How often a plan is enough, and what that costs."""
    scores, worst = grade_scores(truth, plan_for, names), names[-1]
    most_excess = np.sum(len(names) - 1 - truth)  # that of always planning for the worst
    wanted = (f"{worst}_recall", "under_by_two", "over_by_two")
    return {
        "plan_covers": float(np.mean(truth <= plan_for)),
        **{f"plan_{name}": scores[name] for name in wanted if name in scores},
        "plan_excess": float(np.maximum(plan_for - truth, 0).sum() / max(most_excess, 1)),
        f"plan_{worst}_share": float(np.mean(plan_for == len(names) - 1)),
    }


def range_scores(truth: np.ndarray, low: np.ndarray, high: np.ndarray) -> dict[str, float]:
    return {
        "range_coverage": float(np.mean((low <= truth) & (truth <= high))),
        "range_width": float(np.mean(high - low + 1)),
    }


def _auc(positive: np.ndarray, score: np.ndarray) -> float:
    """The chance that a positive case scores above a negative one. A tie counts half."""
    negatives = np.sort(score[~positive])
    below, up_to = (np.searchsorted(negatives, score[positive], side) for side in ("left", "right"))  # type: ignore[call-overload]
    return float(np.mean(below + up_to) / 2 / len(negatives))


def _ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    return np.divide(top, bottom, out=np.zeros_like(bottom), where=bottom > 0)
