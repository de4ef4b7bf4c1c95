"""What a model's user must be told: its record on both sides, and any reason not to trust it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from rockburst.learning.scores import plan_scores
from rockburst.task.definition import Task
from rockburst.task.language import N_, _


@dataclass(frozen=True)
class Caveat:
    """A reason not to trust a model, as a short flag and as a whole warning."""

    flag: str
    """Goes on every row, so that it travels with any copy of one."""
    warning: str


CAVEATS = {
    ("data", "simulated"): Caveat(
        N_("model trained on simulated data"),
        N_(
            "SIMULATED DATA: this model was trained on simulated cases. "
            "Its grades say nothing about real rock."
        ),
    ),
    ("protocol", "paper"): Caveat(
        N_("model tested with a leak"),
        N_(
            "LEAKY MODEL: it was tested under protocol=paper, on rocks that it was trained on. "
            "Its ranges and plans are overconfident. Do not plan on it."
        ),
    ),
}
"""By the param of the model's run that calls for each."""


def caveats(params: Mapping[str, str]) -> list[Caveat]:
    """List the reasons not to trust a model whose run has these params."""
    return [caveat for (name, value), caveat in CAVEATS.items() if params.get(name) == value]


def record(card: Mapping[str, Any], task: Task, cases: pd.DataFrame) -> str:
    """Say what a model was trained on, how it was tested, and how it did."""
    data, params, metrics = card["data"], card["params"], card["metrics"]
    sentences = [_("Trained on {cases:,} cases ({name}).").format(**data)]
    if params["protocol"] == "paper":
        return " ".join([*sentences, _("Its accuracy has not been measured without a leak.")])
    sentences += _test_sentences(params, simulated=data["name"] == "simulated")
    # With two grades, accuracy mostly tells how rare one of them is.
    if len(task.grades) > 2:
        right = _("Its most likely grade was right for {share:.0%}.")
        sentences.append(right.format(share=metrics["accuracy"]))
    sentences += [plan_record(metrics, task, card["caution"]["risk"]), baseline_record(task, cases)]
    if params["protocol"] == "time":
        against = _(
            "Its ranked probability score was {rps:.3f}, against {frequency_rps:.3f} for the "
            "recent frequency of each grade; lower is better."
        )
        sentences.append(against.format(**metrics))
    if params["protocol"] != "site":
        sentences.append(_("It has not been tested at a new site: expect less there."))
    return " ".join(filter(None, sentences))


def plan_record(metrics: Mapping[str, float], task: Task, risk: float) -> str:
    """Say how often the plan and the range were enough, beside what that cost."""
    if "plan_covers" not in metrics:
        return _("Its plan has not been scored: repeat its sweep to learn that.")
    if len(task.grades) == 2:
        warns = _("It warns where the chance of grade {grade} is above the risk of {risk:g}.")
        warns = warns.format(grade=_(task.grade_names[-1]), risk=risk)
        return f"{warns} {warning_record(metrics, task)}"
    return _(
        "At a risk of {risk:g}, its plan covered the truth for {plan_covers:.0%} and was two "
        "grades too high for {plan_over_by_two:.0%}. Its range held the truth for "
        "{range_coverage:.0%}, and was {range_width:.1f} grades wide."
    ).format(risk=risk, **metrics)


def warning_record(metrics: Mapping[str, float], task: Task) -> str:
    """Give the hits, misses and false alarms of a plan for a task with two grades."""
    worst = task.grade_names[-1]
    if "hits" not in metrics:  # A run of release 0.2.0 did not count them.
        return _(
            "It warned for {share:.0%} of all cases. Of the cases of grade {grade}, "
            "{caught:.0%} were hits and the rest were misses."
        ).format(
            grade=_(worst),
            share=metrics.get(f"plan_{worst}_share", 0),
            caught=metrics.get(f"plan_{worst}_recall", 0),
        )
    return _(
        "Of the {cases:,.0f} cases of grade {grade}, it warned of {hit_rate:.0%} (hits: "
        "{hits:,.0f}; misses: {misses:,.0f}). It also warned of {false_alarm_rate:.0%} of the "
        "other cases (false alarms: {false_alarms:,.0f})."
    ).format_map({**metrics, "grade": _(worst), "cases": metrics["hits"] + metrics["misses"]})


def baseline_record(task: Task, cases: pd.DataFrame) -> str:
    """Say how the task's rule of thumb does as a plan on these cases, or "" if it has none."""
    criterion = next((each for each in task.criteria if each.name == task.baseline), None)
    if criterion is None:
        return ""
    plan = criterion.grade(task.features(task.encode(cases), [criterion.feature])[:, 0])
    known = plan >= 0
    if not known.any():
        return ""
    scores = plan_scores(cases["grade"].to_numpy(int)[known], plan[known], task.grade_names)
    if len(task.grades) == 2:
        sentence = _(
            "The {rule} alone warned of {hit_rate:.0%} of the cases of grade {grade} (hits), and "
            "of {false_alarm_rate:.0%} of the other cases (false alarms)."
        )
    else:
        sentence = _(
            "The {rule} alone covered the truth for {plan_covers:.0%} and was two grades too "
            "high for {plan_over_by_two:.0%}."
        )
    rule = _(criterion.title or criterion.name)
    return sentence.format(rule=rule, grade=_(task.grade_names[-1]), **scores)


def _test_sentences(params: Mapping[str, str], simulated: bool) -> list[str]:
    """Name the test that a model's scores come from."""
    match params["protocol"]:
        case "site" if simulated:
            return [_("It was tested at simulated sites that were left out of training.")]
        case "site":
            return [_("It was tested at sites that were left out of training.")]
        case "rock":
            return [_("It was tested on rocks that were left out of training, in no order.")]
        case "time":
            sentences = [_("It was tested forward: each case was forecast from earlier ones.")]
        case _:
            return [_("It was tested on shuffled cases of the same projects, in no order.")]
    if params.get("protocol.gap", "0") != "0":
        gap = _("The gap between what it knew and what it forecast was {rows} row(s).")
        sentences.append(gap.format(rows=params["protocol.gap"]))
    if params.get("protocol.learning") == "True":
        sentences.append(
            _(
                "It learned from each case as it arrived, so this record holds only if it is "
                "given the cases since its training as a log (--observed)."
            )
        )
    return sentences
