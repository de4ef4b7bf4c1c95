"""What the user is told about how a table was read."""

from collections.abc import Collection, Iterator, Mapping

import numpy as np

from rockburst.mechanics.derivation import Derivation
from rockburst.tables.columns.choices import OPTION
from rockburst.tables.columns.layout import Layout
from rockburst.tables.names import listed
from rockburst.tables.options import UNUSED, ReadOptions
from rockburst.tables.quantities import Quantities
from rockburst.task.cells.numerals import quoted
from rockburst.task.definition import Task
from rockburst.task.language import _
from rockburst.task.questions import Question
from rockburst.task.remarks import joined, no_remarks, remark, row_list


def unused_headers(layout: Layout, used: Collection[str]) -> list[str]:
    """List the columns that hold none of the quantities and labels that the answer has `used`."""
    labels = [each.header for name, each in layout.labels.items() if name in used]
    taken = {*labels, *layout.unit_columns, *layout.headers_of(used)}
    return [header for header in layout.cells if header not in taken]


def in_several_columns(layout: Layout) -> list[str]:
    """List the quantities whose range or deviation has columns of its own."""
    return [name for name, group in layout.measurements.items() if len(group) > 1]


def about_formatting(layout: Layout) -> tuple[list[str], np.ndarray]:
    """Name the rows that are hidden or struck out: in warnings, and in a remark on each row.

    Such rows are read like any other, since a filter hides real ground as easily as an old draft.
    """
    sheet, rows = layout.sheet, layout.cells.index.to_numpy()
    hidden, struck = np.isin(rows, list(sheet.hidden_rows)), np.isin(rows, list(sheet.struck_rows))
    warnings = list(sheet.warnings)
    if hidden.any():
        warning = _("Hidden in {file}, but counted: {rows}. Delete any that should not count.")
        warnings.append(warning.format(file=sheet.title, rows=row_list(rows[hidden])))
    if struck.any():
        warning = _("Struck out in {file}, but counted: {rows}. Delete any that should not count.")
        warnings.append(warning.format(file=sheet.title, rows=row_list(rows[struck])))
    remarks = remark(hidden, _("hidden in the sheet")), remark(struck, _("struck out in the sheet"))
    return warnings, joined(*remarks)


def about_cells(read: Quantities, used: Collection[str], options: ReadOptions) -> Iterator[str]:
    """Say which rows were left out, and how units, signs and ranges were read."""
    layout, known = read.layout, read.layout.quantities
    for name, unit in read.converted.items():
        if name in used:
            wanted = read.task.quantities.get(name, known[name]).unit
            note = _("{name} was converted from {unit} to {wanted}.")
            yield note.format(name=name, unit=unit, wanted=wanted)
    for name in in_several_columns(layout):
        headers = {str(part): repr(each.header) for part, each in layout.measurements[name].items()}
        if name in used and "sd" in headers:
            note = _("{name} has the deviation in {sd}.")
            yield note.format(name=_(known[name].label), sd=headers["sd"])
        elif name in used:
            note = _("{name} is taken as the range from {low} to {high}.")
            yield note.format(name=_(known[name].label), low=headers["min"], high=headers["max"])
    if read.negated:
        yield _("Compression is negative in the file, so the signs of its stresses were changed.")
    if read.induced:
        yield _("The stresses are induced: σ1 is at the wall, and was not concentrated again.")
    elif options.stresses and "sigma_1" in used:
        yield _("The stresses are in situ, and the stress at the wall was derived from them.")
    if len(read.summary_rows):
        yield _("Left out as a summary of other rows: {rows}.").format(
            rows=row_list(read.summary_rows)
        )
    if len(read.footnote_rows):
        yield _("Left out as a footnote: {rows}.").format(rows=row_list(read.footnote_rows))
    if options.unreadable == "missing":
        for name, positions in read.unreadable.items():
            header = layout.headers_of([name])[0]
            cells = layout.cells[header].iloc[positions]
            yield _(
                "Under {header}, cells such as {example} are no numbers, and count as missing: "
                "{rows}."
            ).format(
                header=repr(header),
                example=quoted(cells.iloc[0]),
                rows=row_list(cells.index.to_numpy()),
            )


def about_derivation(read: Quantities, derivation: Derivation, unused: bool) -> Iterator[str]:
    """Name the ratios that are wrong, and the inputs that no column gives.

    `unused` tells whether the table has columns that were not recognised.
    """
    layout = read.layout
    for name, wrong in derivation.wrong_ratios.items():
        if wrong.any():
            yield _(
                "{headers} disagrees with the measured values in {rows}. "
                "The measured values were used."
            ).format(
                headers=listed(layout.headers_of([name])),
                rows=row_list(layout.cells.index.to_numpy()[wrong]),
            )
    # A log may have no measurements at all, and take them from the table that it belongs to.
    for name in read.task.input_names if layout.measurements else ():
        if not derivation.known[name].origins:
            note = _("{file} has no column for {name}.")
            note = note.format(file=layout.sheet.path.name, name=name)
            yield f"{note} If it has, name it with {OPTION}." if unused else note


def unreadable_advice(read: Quantities, options: ReadOptions) -> str:
    """Name the setting under which rows with cells such as `< 5` could be used, or give ""."""
    optional = [each.name for each in read.task.inputs if each.optional]
    if options.unreadable or not read.unreadable.keys() & optional:
        return ""
    return (
        "To count cells that are no numbers as missing, give --unreadable missing (in a sweep, "
        "data.unreadable=missing)."
    )


def wrong_ratios(task: Task, derivation: Derivation, headers: Mapping[str, str]) -> np.ndarray:
    """Remark on each row whose ratio is not that of its own measured values."""
    count = len(derivation.known[task.input_names[0]].assumptions)
    text = _("{header} disagrees with the measured {name}")
    remarks = [
        remark(rows, text.format(header=repr(headers[name]), name=task[name].label))
        for name, rows in derivation.wrong_ratios.items()
    ]
    return joined(no_remarks(count), *remarks)


def refuse_conflicts(
    layout: Layout, inputs: Collection[str], derivation: Derivation, problems: np.ndarray
) -> None:
    """Ask which column to leave out, if two routes to an input disagree in most rows."""
    for conflict in derivation.conflicts:
        rows = conflict.rows & (problems != "")
        if rows.sum() > max(conflict.compared, len(problems) / 2) / 2:
            first, second = layout.headers_of(conflict.first), layout.headers_of(conflict.second)
            # An input that only serves a route, as σc serves σθ/σc, is needed either way.
            needed = layout.headers_of(set(inputs) - {conflict.target})
            question = _(
                "In {file}, what follows from {first} disagrees with what follows from {second}, "
                "in {rows}. Which column should be left out?"
            ).format(
                file=layout.sheet.path.name,
                first=listed(first),
                second=listed(second),
                rows=row_list(layout.cells.index[rows].to_numpy()),
            )
            choices = {
                f"{UNUSED}={header}": _("leave out {header}").format(header=header)
                for header in (*second, *first)
                if header not in needed
            }
            raise Question("column", question, choices)
