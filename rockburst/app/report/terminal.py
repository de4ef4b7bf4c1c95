"""A report as text to read in a terminal."""

from collections.abc import Sequence
from pathlib import Path

from rich.cells import cell_len

from rockburst.app.report.contents import Report
from rockburst.app.report.legend import record
from rockburst.app.report.summary import INTERVAL
from rockburst.app.words import between, figure, values
from rockburst.task.remarks import listing
from rockburst.task.text import first, printable

SHOWN = 1_000


def rows_text(report: Report) -> str:
    task, table, answers = report.task, report.table, report.answers.head(SHOWN)
    short, criteria = _initials(task.grade_names), report.criteria_titles
    before = [name for name in ("length", "observed") if name in answers]
    width = max(3, *(cell_len(name) + 1 for name in short.values()))
    shares = " ".join(f"{name}%".rjust(width) for name in short.values())
    lines = [["row", str(table.labels.name), *task.input_names, *before, "grade", "plan_for"]]
    lines[0] += ["range", shares, "criteria" * bool(criteria), "flags"]
    for position, (row, answer) in enumerate(answers.to_dict("index").items()):
        line = [str(row), report.places.labels[position][:30]]
        line += values(task, table.measured, position, task.input_names)
        line += [_cell(answer[name]) for name in before]
        if answer["problem"]:
            line += ["-"] * 4 + ["-" * bool(criteria), f"NOT GRADED: {answer['problem']}"]
        else:
            line += [answer["grade"], answer["plan_for"]]
            line.append(between(answer["grade_low"], answer["grade_high"]))
            line.append(" ".join(f"{100 * answer[p]:{width}.0f}" for p in task.probability_names))
            line.append(
                " ".join(short.get(answer[name]) or _cell(answer[name]) for name in criteria)
            )
            line.append(answer["flags"])
        lines.append(line)
    units = [
        f"{', '.join(each.name for each in task.inputs if each.unit == unit)} in {unit}"
        for unit in dict.fromkeys(each.unit for each in task.inputs if each.unit)
    ]
    legend = ["; ".join(units), f"{', '.join(short.values())}: {', '.join(short)}"]
    legend.append(f"Criteria: {', '.join(criteria.values())}" * bool(criteria))
    text = f"{aligned(lines)}\n\n{printable('. '.join(filter(None, legend)))}."
    if len(report.answers) > SHOWN:
        text += (
            f"\nOnly the first {SHOWN:,} rows are shown. --output or --format csv gives them all."
        )
    return text


def reaches_text(report: Report) -> str:
    names, reaches = report.task.grade_names, report.summary.reaches
    lines = [[reach.name, reach.size, names[reach.plan]] for reach in reaches]
    return aligned(
        [["reach", "length" if report.places.alignment.in_metres else "size", "plan_for"], *lines]
    )


def findings(report: Report) -> str:
    """The totals, and what a log taught."""
    paragraphs = []
    if report.summary.ahead.any():
        paragraphs.append(_lines(_totals(report), *map(printable, report.summary.remarks())))
    if lesson := report.lesson:
        changes = first(map(report.change, lesson.changes), len(lesson.changes))
        lines = [*lesson.lines(), *(f"  {change}" for change in changes)]
        paragraphs.append(_lines(*map(printable, lines)))
    return "\n\n".join(paragraphs)


def outcome(report: Report, output: Path | None) -> str:
    """The model's record, and what was and was not done."""
    table, loaded = report.table, report.loaded
    lines = [f"Model: {loaded.name}. {record(loaded, report.risk)}"]
    wrote = f" Wrote {output}." * bool(output)
    lines.append(f"Graded {table.good.sum():,} of {len(table.cells):,} rows.{wrote}")
    if not table.good.all():
        lines += ["These rows have no grade:", *listing(table.rows, table.problems).splitlines()]
    if report.log and (problems := report.log_problems()).any():
        lines.append("These rows of the log were not learned from:")
        lines += listing(report.log.table.rows, problems).splitlines()
    return _lines(*map(printable, lines), *loaded.warnings)


def aligned(lines: Sequence[Sequence[str]]) -> str:
    cells = [[printable(cell) for cell in line] for line in lines]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    padded = (
        (cell + " " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True))
        for line in cells
    )
    return "\n".join("  ".join(line).rstrip() for line in padded)


def _totals(report: Report) -> str:
    summary = report.summary
    columns = [
        ["", *report.task.grade_names],
        ["plan for", *map(summary.amount, summary.planned)],
        ["expected", *map(summary.amount, summary.expected)],
    ]
    if len(report.answers) <= SHOWN:
        spans = (
            f"{summary.number(low)} to {summary.amount(high)}" for low, high in summary.intervals.T
        )
        columns.append([INTERVAL, *spans])
    header, *lines = zip(*columns, strict=True)
    return aligned([header, *reversed(lines)])


def _initials(names: Sequence[str]) -> dict[str, str]:
    """Each grade's first letter, or its whole name if two would share one."""
    letters = [name[:1].upper() for name in names]
    return dict(zip(names, letters if len(set(letters)) == len(names) else names, strict=True))


def _cell(value: str | float) -> str:
    return (value or "-") if isinstance(value, str) else figure(value)


def _lines(*lines: str) -> str:
    return "\n".join(filter(None, lines))
