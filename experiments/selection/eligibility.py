"""The conditions that a run must meet before a sweep may promote it."""

from collections.abc import Mapping
from typing import Any

from experiments.selection.ranking import Board, Entry

type Metrics = Mapping[str, float]

BOUNDS = (("at_least", 1, "below"), ("at_most", -1, "above"))
# A task in which no input is known to raise the risk has nothing to reverse.
ONLY_WHERE_MEASURED = ("reversal", "plan_reversal")
BEYOND_NOISE = 0.9
"""The share of draws in which a forecast must beat the recent frequencies on the blocks that the
draw left out. Those are about a third of the blocks, so this is a one-sided test at about 5%."""


def objection(metrics: Metrics, conditions: Mapping[str, Any], strict: bool = True) -> str | None:
    """Say why a run with these metrics may not be promoted, if there is a reason.

    `conditions` is the config's section `promotion`. Unless `strict`, a condition on a metric that
    the run lacks is met, because a run of an earlier release lacks the newer metrics.

    >>> metrics = {"rps": 0.11, "frequency_rps": 0.2, "qwk": 0.5}
    >>> objection(metrics, {"at_least": {"qwk": 0.6}, "at_most": {}})
    'its qwk is 0.500, below the limit of 0.6'
    """
    if metrics["rps"] >= metrics["frequency_rps"]:
        return "it is no better than forecasting the grade frequencies"
    for bound, sign, side in BOUNDS:
        for metric, limit in conditions[bound].items():
            if limit is None:
                continue
            if metric not in metrics:
                if strict and metric not in ONLY_WHERE_MEASURED:
                    return f"it has no metric {metric}"
            elif not sign * (metrics[metric] - limit) >= -1e-9:  # NaN fails too
                failure = f"its {metric} is {metrics[metric]:.3f}, {side} the limit of {limit}"
                if metric == "plan_skill" and "best_risk" in metrics:
                    return f"{failure}. {_advice_on_warnings(metrics, limit)}"
                return failure
    return None


def objection_in_time(board: Board, entries: list[Entry]) -> str | None:
    """Object if, under `protocol=time`, the best of these beats the baseline only by noise."""
    if entries[0].run.data.params["protocol"] != "time":
        return None
    won = board.wins_over_baseline(entries)
    if won >= BEYOND_NOISE:
        return None
    return (
        "it does not beat the recent frequency of each grade beyond noise (the best forecast won "
        f"{won:.0%} of the bootstrap draws, and needed {BEYOND_NOISE:.0%})"
    )


def _advice_on_warnings(metrics: Metrics, least_skill: float) -> str:
    """Say what a plan of two grades did, and which risk would give it enough skill, if any."""
    record = (
        f"It warns of {metrics['hit_rate']:.0%} of the cases of the worse grade, and of "
        f"{metrics['false_alarm_rate']:.0%} of the others"
    )
    risk, skill = metrics["best_risk"], metrics["best_risk_skill"]
    if skill < least_skill:
        return f"{record}. No usual risk does well enough, so try other inputs or learners"
    return f"{record}. With caution.risk={risk:g} its plan_skill would be {skill:.2f}"
