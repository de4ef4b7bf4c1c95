"""From a file to a task's inputs, with what was assumed and what is wrong in each row."""

from collections.abc import Collection
from pathlib import Path

import numpy as np

from rockburst.mechanics.derivation import derive
from rockburst.mechanics.ground import squeezing, surveyed
from rockburst.tables import notes
from rockburst.tables.columns.labels import read_sites
from rockburst.tables.columns.layout import read_layout
from rockburst.tables.columns.vocabulary import LABELS
from rockburst.tables.options import ReadOptions
from rockburst.tables.quantities import read_quantities
from rockburst.tables.rows import summaries, written_out
from rockburst.tables.stretches import locate
from rockburst.tables.table import Table
from rockburst.task.cells.grades import read_grades
from rockburst.task.definition import Task
from rockburst.task.remarks import joined
from rockburst.task.validation import find_problems, stacked

DEFAULTS = ReadOptions()


def read_table(
    path: Path, task: Task, options: ReadOptions = DEFAULTS, labels: Collection[str] = LABELS
) -> Table:
    """Read a CSV, TSV or Excel file. Every row is kept, with its inputs or its problem.

    Args:
        path: The file.
        task: What its columns mean.
        options: The answers to earlier questions.
        labels: Which of `grade`, `site` and `chainage` to look for.

    Raises:
        Question: The file could mean several things, and an option would settle which.
        UserError: It cannot be read.
    """
    layout = read_layout(path, task, options, labels)
    read = read_quantities(task, layout)
    task, cells = read.task, layout.cells
    derivation = derive(task, read.columns, len(cells))
    inputs = {name: derivation.known[name] for name in task.input_names}
    columns = {name: each.column for name, each in inputs.items()}
    measured = stacked(task, columns)
    headers = {name: next(iter(p.values())).header for name, p in layout.measurements.items()}

    shown = {name: f"{name} ({h!r})" for name, h in headers.items() if h.casefold() != name.lower()}
    problems = find_problems(task, columns, shown)
    notes.refuse_conflicts(path, layout, inputs, derivation, problems)
    derived = joined(*(each.assumptions for each in inputs.values()))
    explained = np.flatnonzero(problems != "")
    problems[explained] += [how and f" ({how})" for how in derived[explained]]
    problems = np.where(layout.ragged != "", layout.ragged, problems)
    categories = [h for name, h in headers.items() if name in inputs and task.is_category(name)]
    totals = summaries(cells, categories, measured.values)
    problems[totals] = "a summary of other rows, not a case"
    good = problems == ""

    ground = surveyed(task, derivation)
    used = frozenset[str]().union(*(derivation.known[n].origins for n in (*inputs, *ground)))
    locations, location_notes = locate(cells, layout.labels, read.decimal, good, totals)
    used |= layout.labels.keys()
    texts = {
        n: written_out(cells[layout.labels[n].header])
        for n in ("grade", "site")
        if n in layout.labels
    }
    grades = read_grades(task, texts["grade"], options.grades, good) if "grade" in texts else None
    flags = notes.wrong_ratios(task, derivation, headers), squeezing(task, measured.values)
    return Table(
        path=path,
        task=task,
        title=layout.title,
        cells=cells,
        headers=headers | {n: each.header for n, each in layout.labels.items() if n in used},
        unused=notes.unused_headers(layout, used),
        numbers=read.as_written,
        measured=measured,
        converted=tuple(
            name
            for name, each in inputs.items()
            if name in read.converted or each.origins - {name} or name in notes.ranges(layout)
        ),
        ground=ground,
        assumptions=np.where(good, joined(derived, *flags), ""),
        problems=problems,
        locations=locations,
        grades=grades,
        sites=read_sites(texts["site"]) if "site" in texts else None,
        remarks=[
            *location_notes,
            *notes.on_reading(path, layout, read, derivation, used),
            *(grades.notes if grades else []),
        ],
    )
