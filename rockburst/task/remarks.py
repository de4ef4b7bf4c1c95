"""Remarks on rows, kept as one text for each row: "" where there is nothing to say."""

import numpy as np

LISTED = 20
"""A message names this many rows."""


def no_remarks(count: int) -> np.ndarray:
    return np.full(count, "", object)


def remark(where: np.ndarray, text: str) -> np.ndarray:
    """The same text in each of the chosen rows."""
    return np.array(["", text], object)[where.astype(np.uint8)]


def joined(*remarks: np.ndarray) -> np.ndarray:
    """Several arrays of remarks as one."""
    whole = remarks[0].astype(object)
    for more in remarks[1:]:
        rows = np.flatnonzero(more != "")
        # Equal texts are shared, or a million rows would hold a million copies.
        shared: dict[str, str] = {}
        pairs = zip(whole[rows], more[rows], strict=True)
        texts = (f"{first}; {second}" if first else second for first, second in pairs)
        whole[rows] = [shared.setdefault(text, text) for text in texts]
    return whole


def listing(rows: np.ndarray, problems: np.ndarray) -> str:
    """One line for each of the first rows that have a problem."""
    bad = np.flatnonzero(problems != "")
    lines = [f"  row {rows[position]}, {problems[position]}" for position in bad[:LISTED]]
    if len(bad) > LISTED:
        lines.append(f"  and {len(bad) - LISTED:,} more")
    return "\n".join(lines)


def row_list(rows: np.ndarray) -> str:
    """Such as "rows 3, 4, 9"."""
    more = f" and {len(rows) - LISTED:,} more" if len(rows) > LISTED else ""
    return f"row{'s' * (len(rows) > 1)} {', '.join(map(str, rows[:LISTED]))}{more}"
