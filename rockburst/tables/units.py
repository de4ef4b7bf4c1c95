"""The unit of each stress, wherever a table states it: in a header, a row of units or a remark."""

import re
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from rockburst.errors import UserError
from rockburst.tables.headers import MEGAPASCALS, STRESSES, Meaning, meaning, unit_in, units_in
from rockburst.task.numerals import BLANKS, quoted

ABOUT_UNITS = re.compile("stress|strength|unit|应力|强度|单位", re.IGNORECASE)
UNIT_HEADERS = ("unit", "units", "单位")


def holds_units(cells: list[str]) -> bool:
    """Whether these cells of a row hold units or symbols, and no measurement."""
    if any(re.search(r"(?<![\w^])\d", cell) for cell in cells):
        return False
    return any(unit_in(cell) or meaning(cell, {}) for cell in cells)


def row_units(
    path: Path, row: pd.Series, places: dict[str, int], before: dict[str, str]
) -> dict[str, str]:
    """What a row of units says about the measured columns."""
    units = {}
    for name, column in places.items():
        cell = row[column]
        where = f"{path}, row {row.name}: {quoted(cell)}, under {name},"
        if name not in STRESSES:
            if "%" in cell:
                raise UserError(f"{where} is no unit of it. It must be a plain ratio.")
        elif unit := unit_in(cell):
            if MEGAPASCALS[before.get(name, unit)] != MEGAPASCALS[unit]:
                raise UserError(f"{where} contradicts the unit {before[name]} above it.")
            units[name] = unit
        elif cell.casefold() not in BLANKS and meaning(cell, {}) != Meaning(name):
            raise UserError(f"{where} is not one of the units {', '.join(MEGAPASCALS)}.")
    return units


def common_unit(path: Path, remarks: Iterable[str], cells: Iterable[str]) -> str:
    """The unit of the stresses that state none of their own.

    `remarks` are lines such as "Stresses in psi". `cells` count even if they are a bare unit.
    """
    texts = [*filter(ABOUT_UNITS.search, remarks), *cells]
    stated = {MEGAPASCALS[unit]: unit for text in texts for unit in units_in(text)}
    if len(stated) > 1:
        raise UserError(
            f"{path} mentions the units {' and '.join(stated.values())}, and not every stress has "
            "one in its header. State each, as in 'UCS (MPa)' or --column sigma_c/MPa=UCS."
        )
    return next(iter(stated.values()), "MPa")
