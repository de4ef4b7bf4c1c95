"""How good a set of answers is.

Everything about grades follows from one confusion matrix. A sweep scores thousands of small
sets, where scikit-learn's input checks would cost more than the fits of the quick learners.
"""

import numpy as np

from rockburst.schema import GRADES, STRONG

LEVELS = np.arange(len(GRADES))
GAP = LEVELS[None, :] - LEVELS[:, None]
"""The predicted grade (column) minus the true one (row)."""
LOWER_IS_BETTER = ("rps", "log_loss")
TUNABLE = (*LOWER_IS_BETTER, "accuracy", "f1", "kappa", "qwk")


def confusion(truth: np.ndarray, grade: np.ndarray) -> np.ndarray:
    return np.bincount(truth * len(GRADES) + grade, minlength=GAP.size).reshape(GAP.shape)


def rps(truth: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """Each case's ranked probability score. Probabilities may have extra leading axes."""
    gaps = np.cumsum(probabilities, axis=-1)[..., :-1] - (truth[:, None] <= LEVELS[:-1])
    return np.mean(gaps**2, axis=-1)


def grade_scores(truth: np.ndarray, grade: np.ndarray) -> dict[str, float]:
    counts = confusion(truth, grade)
    shares = counts / counts.sum()
    actual, predicted, right = shares.sum(axis=1), shares.sum(axis=0), shares.diagonal()
    by_grade = {
        "precision": _ratio(right, predicted),
        "recall": _ratio(right, actual),
        "f1": _ratio(2 * right, actual + predicted),
    }
    chance = np.outer(actual, predicted)
    scores = {
        "accuracy": right.sum(),
        **{name: values @ actual for name, values in by_grade.items()},
        "kappa": _kappa(shares, chance, GAP != 0),
        "qwk": _kappa(shares, chance, GAP**2),
        "under_by_two": shares[GAP <= -2].sum(),
        "over_by_two": shares[GAP >= 2].sum(),
        **{
            f"{GRADES[level]}_{name}": values[level]
            for name, values in by_grade.items()
            for level in np.flatnonzero(actual)
        },
    }
    return {name: float(value) for name, value in scores.items()}


def forecast_scores(truth: np.ndarray, probabilities: np.ndarray) -> dict[str, float]:
    of_truth = probabilities[np.arange(len(truth)), truth]
    return {
        **grade_scores(truth, probabilities.argmax(axis=1)),
        "rps": float(rps(truth, probabilities).mean()),
        "log_loss": float(-np.log(np.maximum(of_truth, np.finfo(float).eps)).mean()),
    }


def caution_scores(
    truth: np.ndarray, plan_for: np.ndarray, low: np.ndarray, high: np.ndarray
) -> dict[str, float]:
    plan = grade_scores(truth, plan_for)
    wanted = (f"{GRADES[STRONG]}_recall", "under_by_two", "over_by_two")
    return {
        **{f"plan_{name}": plan[name] for name in wanted if name in plan},
        "range_coverage": float(np.mean((low <= truth) & (truth <= high))),
        "range_width": float(np.mean(high - low + 1)),
    }


def _ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    return np.divide(top, bottom, out=np.zeros_like(top), where=bottom > 0)


def _kappa(shares: np.ndarray, chance: np.ndarray, cost: np.ndarray) -> float:
    expected = (chance * cost).sum()
    return 1 - (shares * cost).sum() / expected if expected else 0.0
