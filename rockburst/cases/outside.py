"""A graded table that a model is tested on, and not trained on."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from rockburst.cases.files import about, graded_rows, read_graded_table, reading_notes, site_fault
from rockburst.cases.order import Order, block_numbers, find_order
from rockburst.cases.table import assemble
from rockburst.errors import UserError
from rockburst.tables.options import ReadOptions
from rockburst.tables.table import graded
from rockburst.task.definition import Task
from rockburst.task.digest import digest
from rockburst.task.measurements import Measurements
from rockburst.task.remarks import listing, row_list

MIN_GROUPS = 5
"""Fewer sites than this are too few to resample."""


@dataclass(frozen=True, eq=False)
class OutsideTable:
    """The graded rows of a file on which a finished model is tested."""

    name: str
    measured: Measurements
    grades: np.ndarray
    groups: np.ndarray
    """Whole numbers. The rows of one group are alike, so intervals resample them together."""
    unit: str
    """What a group is: a site, a rock, a case or a block."""
    notes: list[str]
    wrong: str
    """A list of the graded rows that are left out because they are wrong, or ""."""
    order: Order
    """That of a column of dates or chainages, or else that of the rows."""
    row_numbers: np.ndarray
    """Where each case is in the file."""

    def in_blocks(self) -> OutsideTable:
        """The same table for a forward test, in which each block of neighbours is a group."""
        blocks = block_numbers(self.order.drives, self.order.steps())
        return replace(self, groups=blocks, unit="block")

    @cached_property
    def hash(self) -> str:
        """A hash of the inputs, the grades and their rows."""
        return digest(self.measured, self.grades, self.row_numbers)


def read_outside(
    path: Path, task: Task, options: ReadOptions, order_header: str | None = None
) -> OutsideTable:
    """Read a file to test a model on. Every sound, graded row counts, even a repeated one.

    `order_header` names the column that ordered the training rows. It is used if this file has it.
    """
    table = read_graded_table(path, task, options)
    table.require("grade")
    labels, problems = graded(table)
    wanted = graded_rows(table)
    kept, wrong = wanted & (problems == ""), listing(table.rows[wanted], problems[wanted])
    if not kept.any():
        raise UserError(f"{path} has no graded row that can be scored.\n{wrong}".strip())
    labels, measured = labels[kept].reset_index(drop=True), table.measured[kept]
    if site_fault(labels["site"]):
        labels = labels.drop(columns="site")
    cases = assemble(path.name, table.task, table.task.decode(measured.values).join(labels))
    by_site = cases.has_sites and cases.rows["site"].nunique() >= MIN_GROUPS
    groups = cases.rows["site" if by_site else "rock_group"].factorize()[0]
    order = find_order(table, kept, order_header if order_header in table.cells else None)
    notes = reading_notes(table, order)
    if not wanted.all():
        notes.append(f"No grade, so not scored: {row_list(table.rows[~wanted])}.")
    notes = about(path, notes)
    unit = cases.unit("site" if by_site else "rock")
    return OutsideTable(
        path.name,
        measured,
        labels["grade"].to_numpy(int),
        groups,
        unit,
        notes,
        wrong,
        order or Order.of_file(len(labels)),
        np.asarray(table.rows[kept]),
    )
