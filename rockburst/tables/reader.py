"""From a file to a task's inputs, with what was assumed and what is wrong in each row."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from rockburst.errors import UserError
from rockburst.tables.headers import MEGAPASCALS
from rockburst.tables.labels import chainages, sites
from rockburst.tables.layout import LABELS, read_layout
from rockburst.tables.names import seen
from rockburst.tables.options import ReadOptions
from rockburst.tables.table import Table
from rockburst.task.columns import Column, settled
from rockburst.task.definition import Task
from rockburst.task.grades import read_grades
from rockburst.task.numerals import decimal_mark
from rockburst.task.remarks import no_remarks
from rockburst.task.validation import find_problems, read_column, stacked


def read_table(
    path: Path,
    task: Task,
    options: ReadOptions = ReadOptions(),  # noqa: B008
    labels: Collection[str] = LABELS,
) -> Table:
    layout = read_layout(path, options.columns, options.sheet, labels)
    cells, count = layout.cells, len(layout.cells)
    own = {name: name for name in task.input_names if name in cells}
    headers = layout.headers | own | ({"grade": task.target} if task.target else {})
    for each in task.inputs:
        if each.name not in headers and not each.optional:
            raise UserError(f"{path} has no column for {each.name}. {seen(cells)}")
    texts = {name: cells[headers[name]] for name in task.input_names if name in headers}
    decimal = decimal_mark(pd.concat(texts.values()).drop_duplicates())
    inputs = [settled(i, texts[i.name], decimal) if i.name in texts else i for i in task.inputs]
    task = replace(task, inputs=tuple(inputs))
    columns = {
        each.name: read_column(each, texts[each.name], decimal).scaled(
            MEGAPASCALS[layout.units.get(each.name, "MPa")]
        )
        if each.name in texts
        else Column.blank(count)
        for each in inputs
    }
    found = {name: cells[header] for name, header in headers.items()}
    return Table(
        path=path,
        task=task,
        title="",
        cells=cells,
        headers=headers,
        unused=[header for header in cells if header not in headers.values()],
        numbers={},
        measured=stacked(task, columns),
        converted=(),
        ground={},
        assumptions=no_remarks(count),
        problems=find_problems(task, columns),
        spans=chainages(found["chainage"]) if "chainage" in found else np.full((count, 2), np.nan),
        grades=read_grades(task, found["grade"], options.grades) if "grade" in found else None,
        sites=sites(found["site"]) if "site" in found else None,
        remarks=[],
    )
