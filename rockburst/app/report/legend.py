"""What an answer's words mean, and how far it can be trusted."""

from rockburst.app.report.contents import Report
from rockburst.app.words import figure, heading
from rockburst.mechanics.ground import CRITERIA_TITLES, STRENGTH_TO_STRESS
from rockburst.model.fitted import Model
from rockburst.store.loading import LoadedModel

LIMITS = (
    "This is a screening tool. It does not say when a burst will happen, and it replaces neither "
    "monitoring on site nor the design of support.",
    "The answer is no better than the inputs. Where a row is flagged as unlike the training cases, "
    "the model's record does not hold for it.",
    "A new site may burst harder or milder than those that the model learned from. Log the grades "
    "as the tunnel is driven, and grade the rest again with that log.",
)


def record(loaded: LoadedModel, risk: float | None) -> str:
    """The model's record, and whether it is that of the plan in hand."""
    scored = loaded.model.caution.risk
    if risk in (None, scored) or "plan_covers" not in loaded.model.card["metrics"]:
        return loaded.record
    effect = "more often, and be too high more often" if risk < scored else "less often"
    return (
        f"{loaded.record} This plan is at a risk of {risk:g}, and not the {scored:g} that was "
        f"scored: expect it to cover the truth {effect}."
    )


def terms(model: Model) -> dict[str, str]:
    """What the words of an answer mean."""
    risk, level = (
        f"{100 * share:g}%"
        for share in (model.risk or model.caution.risk, model.card["caution"]["level"])
    )
    return {
        "Plan for": f"The grade to design for: the lowest that has at most a {risk} chance of "
        "being exceeded, and never below the most likely one.",
        "Most likely": "The grade with the highest probability.",
        "Range": f"Grades that are meant to hold the true one {level} of the time.",
        "Expected": "Each stretch's length, or each row, shared out by its probabilities.",
        "Interval": "How much of a grade there may turn out to be. Neighbours are taken to "
        "turn out better or worse together, and the whole site to share a part of the error.",
    }


def column_meanings(report: Report) -> dict[str, str]:
    """For each column that the answer adds to the user's own."""
    task, words = report.task, terms(report.model)
    used = {
        f"used_{name}": f"{heading(task, name)} as the model took it, converted or derived."
        for name in report.table.converted
    }
    shares = zip(task.probability_names, task.grade_names, strict=True)
    meanings = {
        "length": "The stretch's length in metres.",
        "observed": "The logged grade. Such a row has the answer that it had before it was seen.",
        "grade": words["Most likely"],
        "plan_for": words["Plan for"],
        "grade_low": "The mildest grade of the range.",
        "grade_high": "The worst grade of the range.",
        **{column: f"The probability of {name}." for column, name in shares},
        **{name: f"An empirical criterion: {t}." for name, t in report.criteria_titles.items()},
        "flags": "What was assumed, and any reason to doubt the answer.",
        "model": "The model that answered.",
        "problem": "Why the row has no grade.",
    }
    return used | {name: meanings[name] for name in report.answers}


def criteria_notes(report: Report) -> list[str]:
    """The cuts of each criterion that is shown."""
    labels = CRITERIA_TITLES | {name: each.label for name, each in report.task.quantities.items()}
    notes = [
        f"{report.criteria_titles[each.name]}: {labels.get(each.feature, each.feature)}, "
        f"cut at {', '.join(map(figure, each.cuts))}."
        for each in (*report.task.criteria, STRENGTH_TO_STRESS, *report.criteria)
        if each.name in report.criteria_titles
    ]
    if report.task.stresses and notes:
        notes.append("Published cuts are as secondary sources quote them: check them before use.")
    return notes
