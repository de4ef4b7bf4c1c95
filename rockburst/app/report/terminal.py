"""A report as text to read in a terminal. Its tables are headed by the names of the columns."""

from collections.abc import Sequence
from pathlib import Path

from rich.cells import cell_len

from rockburst.app.report.contents import Report
from rockburst.app.report.costs import cost_notes, costs, quantity
from rockburst.app.report.legend import record
from rockburst.app.report.progress import Progress
from rockburst.app.words import between, figure, grade_words, values
from rockburst.site.forecast import NEAR
from rockburst.task.language import _
from rockburst.task.remarks import listing
from rockburst.task.text import first, printable

SHOWN = 1_000


def rows_text(report: Report) -> str:
    """Write the first rows with their answers as a table, followed by its key."""
    task, table, answers = report.task, report.table, report.answers.head(SHOWN)
    short, criteria = _initials(task.grade_names), report.criteria_titles
    drive = ["drive"] if "drive" in answers else []
    driving = ["length", "length_ahead", "observed"] if report.log else ["length"]
    driving = [name for name in driving if name in answers]
    shares = [f"p({name})%" if name.isdigit() else f"{name}%" for name in short.values()]
    width = max(3, *map(cell_len, shares))
    header = ["row", *drive, "/".join(report.places.label_headers), *task.input_names, *driving]
    header += ["grade", "plan_for", "range", " ".join(name.rjust(width) for name in shares)]
    lines = [[*header, "criteria" if criteria else "", "flags"]]
    for position, (row, answer) in enumerate(answers.to_dict("index").items()):
        line = [str(row), *(answer[name] for name in drive), report.places.label(position)[:30]]
        line += values(task, table.measured, position, task.input_names)
        line += [_cell(answer[name]) for name in driving]
        if answer["problem"]:
            problem = _("NOT GRADED: {problem}").format(problem=answer["problem"])
            line += ["-", "-", "-", "-", "-" if criteria else "", problem]
        elif not table.good[position]:
            line += ["-", answer["plan_for"], "-", "-", "-" if criteria else "", answer["flags"]]
        else:
            line += [answer["grade"], answer["plan_for"]]
            line.append(between(answer["grade_low"], answer["grade_high"]))
            line.append(" ".join(f"{100 * answer[p]:{width}.0f}" for p in task.probability_names))
            line.append(" ".join(short.get(answer[n]) or _cell(answer[n]) for n in criteria))
            line.append(answer["flags"])
        lines.append(line)
    text = f"{aligned(lines)}\n\n{printable(_key(report, short))}"
    if len(report.answers) > SHOWN:
        rest = _(
            "Only the first {count:,} rows are shown. --output or --format csv gives them all."
        )
        text += f"\n{rest.format(count=SHOWN)}"
    return text


def reaches_text(report: Report) -> str:
    """Write each reach with its size and its plan, as a table."""
    names, summary = grade_words(report.task), report.summary
    lines = [
        [report.places.with_drive(r.drive, r.name), summary.amount(r.amount), names[r.plan]]
        for r in summary.reaches
    ]
    size = "length" if report.alignment.in_metres else "size"
    return aligned([["reach", size, "plan_for"], *lines])


def findings(report: Report) -> str:
    """Write the totals, and what a log shows and changed."""
    summary, paragraphs = report.summary, []
    remarks = map(printable, summary.remarks())
    paragraphs.append(_lines(_totals(report) if len(report.forecast.ahead) else "", *remarks))
    if len(summary.totals.drives) > 1:
        paragraphs.append(_drives(report))
    if report.support:
        paragraphs.append(_costs(report))
    if report.progress:
        paragraphs += [_faces(report.progress), _changes(report.progress)]
    return "\n\n".join(filter(None, paragraphs))


def outcome(report: Report, output: Path | None) -> str:
    """Write the model's record, and what was and was not done."""
    table, loaded, problems = report.table, report.loaded, report.log_problems()
    lines = [f"{_('Model: {name}.').format(name=loaded.name)} {record(loaded, report.risk)}"]
    graded = _("Graded {graded:,} of {count:,} rows.")
    lines.append(graded.format(graded=(table.problems == "").sum(), count=len(table.cells)))
    if output:
        lines[-1] += " " + _("Wrote {file}.").format(file=output)
    if table.problems.any():
        lines += [_("These rows have no grade:"), *listing(table.rows, table.problems).splitlines()]
        lines.append(table.advice)
    if report.log and problems.any():
        lines.append(_("These rows of the log need correcting:"))
        lines += listing(report.log.table.rows, problems).splitlines()
    return _lines(*map(printable, lines), *map(_, loaded.warnings))


def aligned(lines: Sequence[Sequence[str]]) -> str:
    """Lay out lines of cells in columns, allowing for wide characters."""
    cells = [[printable(cell) for cell in line] for line in lines]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    padded = (
        (cell + " " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True))
        for line in cells
    )
    return "\n".join("  ".join(line).rstrip() for line in padded)


def _key(report: Report, short: dict[str, str]) -> str:
    """Explain the units and the abbreviations of the table of rows."""
    inputs = report.task.inputs
    parts = [
        _("{inputs} in {unit}.").format(
            inputs=", ".join(each.name for each in inputs if each.unit == unit), unit=unit
        )
        for unit in dict.fromkeys(each.unit for each in inputs if each.unit)
    ]
    if list(short) != list(short.values()):
        parts.append(f"{', '.join(short.values())}: {', '.join(grade_words(report.task))}.")
    if report.criteria_titles:
        titles = _(", ").join(report.criteria_titles.values())
        parts.append(_("Criteria: {titles}.").format(titles=titles))
    return " ".join(parts)


def _totals(report: Report) -> str:
    """Write a table of the planned and the expected amount of each grade, the worst first."""
    summary, amounts = report.summary, report.summary.totals.of()
    columns = [
        ["", *grade_words(report.task)],
        [_("plan for"), *map(summary.amount, amounts.planned)],
        [_("expected"), *map(summary.amount, amounts.expected)],
        [summary.interval_title, *map(summary.interval, amounts.low, amounts.high, strict=True)],
    ]
    header, *lines = zip(*columns, strict=True)
    return aligned([header, *reversed(lines)])


def _drives(report: Report) -> str:
    """Write the planned amounts of each drive, and their total."""
    totals, amount = report.summary.totals, report.summary.amount
    planned = [
        *zip(totals.drives, totals.planned, strict=True),
        (_("Total"), totals.planned.sum(0)),
    ]
    lines = [[name, *map(amount, own[::-1]), amount(own.sum())] for name, own in planned]
    return aligned([[_("plan for"), *reversed(grade_words(report.task)), _("Total")], *lines])


def _costs(report: Report) -> str:
    """Write a table of the quantities and the cost of rock support, and the notes on it."""
    lines = [["", "", _("By the plan"), _("Expected"), report.summary.interval_title]]
    for cost in costs(report):
        interval = between(quantity(cost.low), quantity(cost.high))
        amounts = [quantity(cost.planned), quantity(cost.expected), interval]
        lines.append([cost.drive, cost.item, *amounts])
    return _lines(aligned(lines), *map(printable, cost_notes(report)))


def _faces(progress: Progress) -> str:
    """Write where each face of the excavation stands, and the grades planned just ahead."""
    lines = []
    for news in progress.faces:
        lines.append(f"{news.title}. {' '.join(news.sentences)}")
        plans = _("; ").join(progress.summary.plan_text(reach) for reach in news.reaches)
        lines.append("  " + _("The next {near:g} m: {plans}.").format(near=NEAR, plans=plans))
    return _lines(*map(printable, lines))


def _changes(progress: Progress) -> str:
    """Write what the model learned from the site's log, and where the plan changed."""
    changes = first(map(progress.change_text, progress.changes), len(progress.changes))
    lines = [*progress.lines(), *progress.changed(), *(f"  {change}" for change in changes)]
    return _lines(*map(printable, lines))


def _initials(names: Sequence[str]) -> dict[str, str]:
    """Abbreviate each grade to its first letter, unless two would share one."""
    letters = [name[:1].upper() for name in names]
    return dict(zip(names, letters if len(set(letters)) == len(names) else names, strict=True))


def _cell(value: str | float) -> str:
    """Write a text or a number for a table's cell, with a dash if it is empty or NaN."""
    return (value or "-") if isinstance(value, str) else figure(value)


def _lines(*lines: str) -> str:
    """Join texts with line breaks, leaving out the empty ones."""
    return "\n".join(filter(None, lines))
