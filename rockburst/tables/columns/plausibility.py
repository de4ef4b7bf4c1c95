"""Whether a column's values fit a quantity. A question offers no choice that they rule out."""

import numpy as np
import pandas as pd

from rockburst.tables.columns.headers import unit_in
from rockburst.tables.formats.cells import HEAD_ROWS
from rockburst.task import units
from rockburst.task.cells.columns import read_numbers
from rockburst.task.definition import Derived, Input, Quantity

MARGIN = 2
"""A column's median may be this many times beyond the usual values of a quantity."""


def could_hold(quantity: Quantity, cells: pd.Series, unit: str | None = None) -> bool:
    """Tell whether a column could hold a quantity, in this unit or else in that of its header.

    The column's header is the name of `cells`. A blank column could hold anything.
    """
    if isinstance(quantity, Input) and quantity.kind != "number":
        return True
    header, head = str(cells.name), cells.head(HEAD_ROWS)
    # Whatever follows a number, such as a unit or the end of a range, is passed over.
    column = read_numbers(
        head.str.replace(r"^([-+]?[0-9.,]+)\s*[^0-9.,eE+].*", r"\1", regex=True), "."
    )
    values = np.abs(column.values[np.isfinite(column.values)])
    if len(column.faults) > len(values):
        return False
    stated = unit or unit_in(header, quantity.unit)
    if not stated and any(unit_in(header, other) for other in ("MPa", "m", "kN/m3")):
        return False
    if not len(values):
        return True
    size = units.alike(quantity.unit).get(stated or "", 1.0)
    if isinstance(quantity, Derived) and ("%" in header or head.str.endswith("%").any()):
        size = 0.01
    low, high = getattr(quantity, "limits", None) or (-np.inf, np.inf)
    if quantity.usual:
        low, high = quantity.usual[0] / MARGIN, quantity.usual[1] * MARGIN
    return bool(low <= np.median(values) * size <= high)


def could_hold_in_some_unit(quantity: Quantity, cells: pd.Series) -> bool:
    """Tell whether a column whose header resembles a quantity's could hold it."""
    others = [] if unit_in(str(cells.name), quantity.unit) else units.alike(quantity.unit)
    return any(could_hold(quantity, cells, unit) for unit in (None, *others))
