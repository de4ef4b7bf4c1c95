"""Remarks on rows, kept as one text for each row: "" where there is nothing to say."""

from functools import cache

import numpy as np

from rockburst.task.language import _, ngettext
from rockburst.task.text import first, some


def no_remarks(count: int) -> np.ndarray:
    """Make an array of this many empty remarks."""
    return np.full(count, "", object)


def remark(where: np.ndarray, text: str) -> np.ndarray:
    """Give the same text to each row where the mask `where` is true."""
    return np.array(["", text], object)[where.astype(np.uint8)]


def joined(*remarks: np.ndarray) -> np.ndarray:
    """Join several arrays of remarks row by row, with semicolons."""
    # Equal texts are made once, or a million rows would hold a million copies.
    whole, both = remarks[0].astype(object), cache(_both)
    for more in remarks[1:]:
        rows = np.flatnonzero(more != "")
        whole[rows] = list(map(both, whole[rows], more[rows], strict=True))
    return whole


def _both(earlier: str, later: str) -> str:
    """Join two remarks without repeats. A derived value repeats those of its source."""
    if not earlier:
        return later
    return "; ".join(dict.fromkeys([*earlier.split("; "), *later.split("; ")]))


def listing(rows: np.ndarray, problems: np.ndarray) -> str:
    """Write one line for each of the first rows that have a problem."""
    bad = np.flatnonzero(problems != "")
    lines = (_("row {row}, {problem}").format(row=rows[at], problem=problems[at]) for at in bad)
    return "\n".join(f"  {line}" for line in first(lines, len(bad)))


def row_list(rows: np.ndarray) -> str:
    """Name rows by their numbers, as in "rows 3, 4, 9"."""
    return ngettext("row {rows}", "rows {rows}", len(rows)).format(rows=some(rows))
