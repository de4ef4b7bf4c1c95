"""What a model's user must be told: its record on both sides, and any reason not to trust it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rockburst.learning.scores import plan_scores
from rockburst.task.definition import Task


@dataclass(frozen=True)
class Caveat:
    flag: str
    """Goes on every row, so that it travels with any copy of one."""
    warning: str


CAVEATS = {
    ("data", "simulated"): Caveat(
        "model trained on simulated data",
        "SIMULATED DATA: this model was trained on simulated cases. "
        "Its grades say nothing about real rock.",
    ),
    ("protocol", "paper"): Caveat(
        "model tested with a leak",
        "LEAKY MODEL: it was tested under protocol=paper, on rocks that it was trained on. "
        "Its ranges and plans are overconfident. Do not plan on it.",
    ),
}
"""By the param of the model's run that calls for each."""


def caveats(params: Mapping[str, str]) -> list[Caveat]:
    return [caveat for (name, value), caveat in CAVEATS.items() if params.get(name) == value]


def record(card: Mapping[str, Any], task: Task, cases: pd.DataFrame) -> str:
    """What a model was trained on, and how it did when it was tested, in a few sentences."""
    data, protocol, metrics = card["data"], card["params"]["protocol"], card["metrics"]
    trained = f"Trained on {data['cases']:,} cases ({data['name']})."
    if protocol == "paper":
        return f"{trained} Its accuracy has not been measured without a leak."
    sites = "simulated sites" if data["name"] == "simulated" else "sites"
    places = {"site": f"At {sites}", "rock": "On rocks"}
    where = places.get(protocol, "On cases of the same projects")
    sentences = [
        trained,
        f"{where} left out of training,",
        f"its most likely grade was right for {metrics['accuracy']:.0%}.",
        plan_record(metrics, task, card["caution"]["risk"]),
        baseline_record(task, cases),
        "It has not been tested at a new site: expect less there." * (protocol != "site"),
    ]
    return " ".join(filter(None, sentences))


def plan_record(metrics: Mapping[str, float], task: Task, risk: float) -> str:
    """How often the plan and the range were enough, beside what that cost."""
    if "plan_covers" not in metrics:
        return "Its plan has not been scored: repeat its sweep to learn that."
    return (
        f"At a risk of {risk:g}, its plan {_both_sides(metrics, task)}. Its range held the truth "
        f"for {metrics['range_coverage']:.0%}, and was {metrics['range_width']:.1f} grades wide."
    )


def baseline_record(task: Task, cases: pd.DataFrame) -> str:
    """The same for the task's rule of thumb on these cases, or "" if it has none."""
    for criterion in task.criteria:
        if criterion.name == task.baseline:
            plan = criterion.grade(task.features(task.encode(cases), [criterion.feature])[:, 0])
            if np.any(known := plan >= 0):
                truth = cases["grade"].to_numpy(int)[known]
                scores = plan_scores(truth, plan[known], task.grade_names)
                return f"The {criterion.title or criterion.name} alone {_both_sides(scores, task)}."
    return ""


def _both_sides(scores: Mapping[str, float], task: Task) -> str:
    covered, worst = f"covered the truth for {scores['plan_covers']:.0%}", task.grade_names[-1]
    if len(task.grades) > 2:
        return f"{covered} and was two grades too high for {scores['plan_over_by_two']:.0%}"
    share, caught = (scores.get(f"plan_{worst}_{name}", 0) for name in ("share", "recall"))
    return (
        f"{covered}, was {worst} for {share:.0%}, and caught {caught:.0%} of the cases of {worst}"
    )
