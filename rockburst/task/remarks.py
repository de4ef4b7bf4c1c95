"""Remarks on rows, kept as one text for each row: "" where there is nothing to say."""

from functools import cache

import numpy as np

from rockburst.task.text import first, some


def no_remarks(count: int) -> np.ndarray:
    return np.full(count, "", object)


def remark(where: np.ndarray, text: str) -> np.ndarray:
    """The same text in each of the chosen rows."""
    return np.array(["", text], object)[where.astype(np.uint8)]


def joined(*remarks: np.ndarray) -> np.ndarray:
    """Several arrays of remarks as one."""
    # Equal texts are made once, or a million rows would hold a million copies.
    whole, both = remarks[0].astype(object), cache(_both)
    for more in remarks[1:]:
        rows = np.flatnonzero(more != "")
        whole[rows] = list(map(both, whole[rows], more[rows], strict=True))
    return whole


def _both(earlier: str, later: str) -> str:
    """A value that was derived from another repeats that one's remarks, which are said once."""
    if not earlier:
        return later
    return "; ".join(dict.fromkeys([*earlier.split("; "), *later.split("; ")]))


def listing(rows: np.ndarray, problems: np.ndarray) -> str:
    """One line for each of the first rows that have a problem."""
    bad = np.flatnonzero(problems != "")
    lines = (f"row {rows[position]}, {problems[position]}" for position in bad)
    return "\n".join(f"  {line}" for line in first(lines, len(bad)))


def row_list(rows: np.ndarray) -> str:
    """Such as "rows 3, 4, 9"."""
    return f"row{'s' * (len(rows) > 1)} {some(rows)}"
