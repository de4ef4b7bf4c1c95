"""What the user is told about how a table was read."""

from collections.abc import Collection, Mapping
from pathlib import Path

import numpy as np

from rockburst.mechanics.derivation import Derivation
from rockburst.tables.columns.choices import OPTION
from rockburst.tables.columns.layout import Layout
from rockburst.tables.names import listed
from rockburst.tables.options import UNUSED
from rockburst.tables.quantities import Quantities
from rockburst.task.definition import Task
from rockburst.task.questions import Question
from rockburst.task.remarks import joined, no_remarks, remark, row_list


def unused_headers(layout: Layout, used: Collection[str]) -> list[str]:
    """`used` are the quantities and labels that some part of the answer rests on."""
    labels = [each.header for name, each in layout.labels.items() if name in used]
    taken = {*labels, *layout.unit_columns, *_headers(layout, used)}
    return [header for header in layout.cells if header not in taken]


def ranges(layout: Layout) -> list[str]:
    """The quantities that are given by several columns."""
    return [name for name, place in layout.measurements.items() if len(place) > 1]


def on_reading(
    path: Path, layout: Layout, read: Quantities, derivation: Derivation, used: Collection[str]
) -> list[str]:
    known, rows = layout.quantities, layout.cells.index.to_numpy()
    notes = [
        f"{name} was converted from {unit} to {read.task.quantities.get(name, known[name]).unit}."
        for name, unit in read.converted.items()
        if name in used
    ]
    for name in filter(used.__contains__, ranges(layout)):
        place = layout.measurements[name]
        if "sd" in place:
            notes.append(f"{known[name].label} has the deviation in {place['sd'].header!r}.")
        else:
            low, high = place["min"].header, place["max"].header
            notes.append(f"{known[name].label} is taken as the range from {low!r} to {high!r}.")
    for name, wrong in derivation.wrong_ratios.items():
        if wrong.any():
            notes.append(
                f"{listed(_headers(layout, [name]))} disagrees with the measured values in "
                f"{row_list(rows[wrong])}. The measured values were used."
            )
    advice = f" If it has, name it with {OPTION}." if unused_headers(layout, used) else ""
    for name in read.task.input_names:
        if not derivation.known[name].origins:
            notes.append(f"{path.name} has no column for {name}.{advice}")
    return notes


def wrong_ratios(task: Task, derivation: Derivation, headers: Mapping[str, str]) -> np.ndarray:
    """A remark on each row whose ratio is not that of its own measured values."""
    count = len(derivation.known[task.input_names[0]].assumptions)
    remarks = [
        remark(rows, f"{headers[name]!r} disagrees with the measured {task[name].label}")
        for name, rows in derivation.wrong_ratios.items()
    ]
    return joined(no_remarks(count), *remarks)


def refuse_conflicts(
    path: Path,
    layout: Layout,
    inputs: Collection[str],
    derivation: Derivation,
    problems: np.ndarray,
) -> None:
    """Where two routes to an input disagree in most rows, a column means something else."""
    for conflict in derivation.conflicts:
        rows = conflict.rows & (problems != "")
        if rows.sum() > max(conflict.compared, len(problems) / 2) / 2:
            first, second = _headers(layout, conflict.first), _headers(layout, conflict.second)
            # An input that only serves a route, as σc serves σθ/σc, is needed either way.
            needed = _headers(layout, set(inputs) - {conflict.target})
            raise Question(
                "column",
                f"In {path.name}, what follows from {listed(first)} disagrees with what follows "
                f"from {listed(second)}, in {row_list(layout.cells.index[rows].to_numpy())}. "
                "Which column should be left out?",
                {
                    f"{UNUSED}={each}": f"leave out {each}"
                    for each in (*second, *first)
                    if each not in needed
                },
            )


def _headers(layout: Layout, names: Collection[str]) -> list[str]:
    places = [place for name, place in layout.measurements.items() if name in names]
    return [each.header for place in places for each in place.values()]
