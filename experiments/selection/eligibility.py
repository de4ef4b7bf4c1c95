"""The conditions that a run must meet before a sweep may promote it."""

from collections.abc import Mapping
from typing import Any

Metrics = Mapping[str, float]
BOUNDS = (("at_least", 1, "below"), ("at_most", -1, "above"))
# A task in which no input is known to raise the risk has nothing to reverse.
ONLY_WHERE_MEASURED = ("reversal", "plan_reversal")


def objection(metrics: Metrics, conditions: Mapping[str, Any], strict: bool = True) -> str | None:
    """Why a run with these metrics may not be promoted, if there is a reason.

    `conditions` is the config's `promotion`. Unless `strict`, a condition on a metric that the run
    lacks is met, as a run of an earlier release lacks the newer ones.
    """
    if metrics["rps"] >= metrics["frequency_rps"]:
        return "it is no better than forecasting the grade frequencies"
    for bound, sign, word in BOUNDS:
        for metric, limit in conditions[bound].items():
            if limit is None:
                continue
            if metric not in metrics:
                if strict and metric not in ONLY_WHERE_MEASURED:
                    return f"it has no metric {metric}"
            elif not sign * (metrics[metric] - limit) >= -1e-9:  # NaN fails too
                return f"its {metric} is {metrics[metric]:.3f}, {word} the limit of {limit}"
    return None


def merit(name: str, metrics: Metrics) -> tuple:
    """What runs are ranked by, best first: RPS, then the more cautious, then the plainer name."""
    caution = [-metrics.get(score, 0) for score in ("plan_covers", "range_coverage")]
    return round(metrics["rps"], 12), *caution, len(name), name


def best_eligible(metrics: Mapping[str, Metrics], conditions: Mapping[str, Any]) -> str | None:
    """The name of the run that a sweep would promote in an empty registry, if its model loads.

    >>> runs = {"a": {"rps": 0.11, "qwk": 0.5}, "b": {"rps": 0.12, "qwk": 0.7}}
    >>> runs = {name: {**scores, "frequency_rps": 0.2} for name, scores in runs.items()}
    >>> best_eligible(runs, {"at_least": {"qwk": 0.6}, "at_most": {}})
    'b'
    """
    eligible = [name for name, scores in metrics.items() if not objection(scores, conditions)]
    return min(eligible, key=lambda name: merit(name, metrics[name]), default=None)
