"""Which inputs no rock can have. The command and the served model refuse them in these words."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from rockburst.schema import INPUTS
from rockburst.task.numerals import number

OPTIONAL = ("sigma_t", "wet")
LIMITS = {
    "sigma_theta": (0.1, 1000),
    "sigma_c": (1, 1000),
    "sigma_t": (0.01, 100),
    "wet": (0.01, 100),
}
LISTED = 20

Faults = dict[str, dict[int, str]]
"""What is wrong, by input and then by the row's position."""


def parse(cells: Iterable[Any], decimal: str | None = None) -> tuple[np.ndarray, dict[int, str]]:
    """The cells' values, and why some have none."""
    values, reasons = [], {}
    for position, cell in enumerate(cells):
        try:
            values.append(number(cell, decimal))
        except ValueError as error:
            values.append(np.nan)
            reasons[position] = str(error)
    return np.array(values, float), reasons


def find_problems(
    inputs: np.ndarray, known: Faults, labels: Mapping[str, str] | None = None
) -> np.ndarray:
    """For each row, the columns at fault and why, or "". `known` faults are not judged again."""
    problems = np.full(len(inputs), "", object)
    sigma_c = inputs[:, INPUTS.index("sigma_c")]
    for name, values in zip(INPUTS, inputs.T, strict=True):
        low, high = LIMITS[name]
        wrong = (values < low) | (values > high)
        if name not in OPTIONAL:
            wrong |= np.isnan(values)
        reasons = {row: _impossible(name, values[row]) for row in np.flatnonzero(wrong).tolist()}
        if name == "sigma_t":
            swapped = (values >= sigma_c) & (sigma_c > 0) & (values <= LIMITS["sigma_c"][1])
            for row in np.flatnonzero(swapped).tolist():
                reasons[row] = f"{values[row]:g} MPa is not below sigma_c ({sigma_c[row]:g} MPa)"
        label = (labels or {}).get(name, name)
        for row, reason in (reasons | known.get(name, {})).items():
            problems[row] += f"{'; ' if problems[row] else ''}{label}: {reason}"
    return problems


def listing(rows: np.ndarray, problems: np.ndarray) -> str:
    """One line for each of the first rows that have a problem."""
    bad = np.flatnonzero(problems != "")
    lines = [f"  row {rows[position]}, {problems[position]}" for position in bad[:LISTED]]
    if len(bad) > LISTED:
        lines.append(f"  and {len(bad) - LISTED:,} more")
    return "\n".join(lines)


def row_list(rows: np.ndarray) -> str:
    more = f" and {len(rows) - LISTED:,} more" if len(rows) > LISTED else ""
    return f"row{'s' * (len(rows) > 1)} {', '.join(map(str, rows[:LISTED]))}{more}"


def _impossible(name: str, value: float) -> str:
    low, high = LIMITS[name]
    if np.isnan(value):
        return "missing, and no grade can be given without it"
    if value <= 0:
        return f"{value:g} is not above zero"
    if name == "wet" or np.isinf(value):
        return f"{value:g} is outside {low:g} to {high:g}"
    unit = "GPa" if value < low else "Pa" if value > 1000 * high else "kPa or psi"
    return f"{value:,.10g} MPa is outside {low:g} to {high:,} MPa, and looks like {unit}"
