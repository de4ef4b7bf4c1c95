"""What an answer's words mean, and how far it can be trusted."""

from rockburst.app.report.contents import Report
from rockburst.app.words import capital, figure, grade_words, heading
from rockburst.mechanics.ground import CRITERIA_TITLES, EXTREME, EXTREME_CUT, STRENGTH_TO_STRESS
from rockburst.model.local.floors import QUIET, REACH
from rockburst.store.loading import LoadedModel
from rockburst.task.language import N_, _

_INPUT_MEANINGS = {
    "sigma_theta": N_(
        "The greatest stress in the rock at the wall of the opening. It grows with depth."
    ),
    "sigma_c": N_("The rock's strength: the stress that crushes a specimen of it."),
    "sigma_t": N_("The stress that pulls a specimen of the rock apart."),
    "wet": N_(
        "The elastic energy index: how much energy a loaded specimen stores and can release at "
        "once. The higher it is, the more violently the rock can break."
    ),
}


def introduction(report: Report) -> str:
    """Tell a reader with no rock mechanics what the page is about."""
    if not report.task.stresses:
        return _("This page gives the grade to plan for in each row of a table.")
    return _(
        "A rockburst is a sudden, violent failure of hard rock under high stress. This page gives "
        "the grade of burst to plan for in each part of the works. A grade is that of the worst "
        "burst in about {reach:g} m, so most rounds will be quieter."
    ).format(reach=REACH)


def limits(report: Report) -> list[str]:
    """List what the answer must not be used for."""
    lines = [
        _(
            "This is a screening tool. It does not say when a burst will happen, and it replaces "
            "neither monitoring on site nor the design of support."
        ),
        _(
            "The answer is no better than the inputs. Where a row is flagged as unlike the "
            "training cases, the model's record does not hold for it."
        ),
        _(
            "A new site may burst harder or milder than those that the model learned from. Log "
            "the grades as the work advances, and grade the rest again with that log."
        ),
    ]
    if report.task.stresses:
        lines.append(_("Pillar bursts and fault-slip bursts are outside the training cases."))
    return lines


def record(loaded: LoadedModel, risk: float | None) -> str:
    """Say how well the model did in its test, and warn if that test was at another risk."""
    scored = loaded.model.caution.risk
    if risk in (None, scored) or "plan_covers" not in loaded.model.card["metrics"]:
        return loaded.record
    wary = _(
        "This plan is at a risk of {risk:g}, and not the {scored:g} that was scored: expect it to "
        "cover the truth more often, and to be too high more often."
    )
    bold = _(
        "This plan is at a risk of {risk:g}, and not the {scored:g} that was scored: expect it to "
        "cover the truth less often."
    )
    return f"{loaded.record} {(wary if risk < scored else bold).format(risk=risk, scored=scored)}"


def plan_meaning(report: Report) -> str:
    """Explain to a reader what the grade to plan for means, at the report's risk."""
    return _(
        "The grade to design for: the lowest that has at most a {risk:g}% chance of being "
        "exceeded, and never below the most likely one."
    ).format(risk=100 * (report.model.risk or report.model.caution.risk))


def expected_meaning(report: Report) -> str:
    """Explain to a reader what the expected metres or rows of each grade mean."""
    if report.summary.totals.follows_log:
        return _(
            "How much will have each grade on average, with no margin. As in the log, only a part "
            "of each {reach:g} m is expected to have its worst grade."
        ).format(reach=REACH)
    return _("How much will have each grade on average, with no margin.")


def terms(report: Report) -> dict[str, str]:
    """Say what the words and the symbols of an answer mean."""
    meanings = {
        _("Plan for"): plan_meaning(report),
        _("Most likely"): _("The grade with the highest probability."),
        _("Range"): _("Grades that are meant to hold the true one {level:g}% of the time.").format(
            level=100 * report.model.card["caution"]["level"]
        ),
        _("Expected"): expected_meaning(report),
        _("Interval"): _(
            "How much of a grade there may turn out to be. Neighbours are taken to turn out better "
            "or worse together, and the whole site to share a part of the error."
        ),
    }
    if report.progress and report.task.stresses:
        meanings[_("Held by the log")] = _(
            "A plan rises at once to any burst that is logged in like ground. It falls by one "
            "grade for each {quiet:g} m of milder ground that is driven under at least that stress."
        ).format(quiet=QUIET)
    return meanings | input_meanings(report)


def input_meanings(report: Report) -> dict[str, str]:
    """Explain each input that the model reads and that is shown by a symbol."""
    return {
        heading(report.task, name): (
            _(_INPUT_MEANINGS[name])
            if report.task.stresses and name in _INPUT_MEANINGS
            else capital(_(report.task[name].title))
        )
        for name in report.model.used
        if report.task[name].symbol and report.task[name].title
    }


def column_meanings(report: Report) -> dict[str, str]:
    """Explain each column that the answer adds to the user's own."""
    task = report.task
    used = _("{input} as the model took it, converted or derived.")
    shares = zip(task.probability_names, grade_words(task), strict=True)
    criterion = _("An empirical criterion: {title}.")
    meanings = {
        "drive": _("The tube, adit or level that the row belongs to."),
        "length": _("The stretch's length in metres."),
        "length_ahead": _("The stretch's metres that the log does not show as driven."),
        "observed": _(
            "The worst grade that was logged in a stretch that is wholly driven. Such a row has "
            "the answer that it had before it was reached."
        ),
        "grade": _("The grade with the highest probability."),
        "plan_for": plan_meaning(report),
        "grade_low": _("The mildest grade of the range."),
        "grade_high": _("The worst grade of the range."),
        **{name: _("The probability of {grade}.").format(grade=grade) for name, grade in shares},
        **{name: criterion.format(title=title) for name, title in report.criteria_titles.items()},
        "flags": _("What was assumed, and any reason to doubt the answer."),
        "model": _("The model that answered."),
        "problem": _("Why the row has no grade."),
    }
    converted = {f"used_{n}": used.format(input=heading(task, n)) for n in report.table.converted}
    return converted | {name: meanings[name] for name in report.answers}


def criteria_notes(report: Report) -> list[str]:
    """Give the cuts of each criterion that is shown."""
    labels = CRITERIA_TITLES | {name: each.label for name, each in report.task.quantities.items()}
    notes = [
        _("{criterion}: {quantity}, cut at {cuts}.").format(
            criterion=report.criteria_titles[each.name],
            quantity=_(labels.get(each.feature, each.feature)),
            cuts=_(", ").join(map(figure, each.cuts)),
        )
        for each in (*report.task.criteria, STRENGTH_TO_STRESS, *report.criteria)
        if each.name in report.criteria_titles
    ]
    if STRENGTH_TO_STRESS.name in report.criteria_titles:
        extreme = _("GB 50487 has a further grade, {grade}, at a ratio of {cut} or less.")
        notes.append(extreme.format(grade=_(EXTREME), cut=EXTREME_CUT))
    if report.task.stresses and notes:
        notes.append(
            _("Published cuts are as secondary sources quote them: check them before use.")
        )
    return notes
