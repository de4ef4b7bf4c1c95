"""Where along the tunnel each row lies."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rockburst.tables.chainage import read_spans
from rockburst.tables.columns.layout import Layout
from rockburst.task import units
from rockburst.task.cells.columns import read_numbers
from rockburst.task.cells.numerals import BLANKS
from rockburst.task.remarks import row_list
from rockburst.task.text import first


@dataclass(frozen=True, eq=False)
class Stretches:
    spans: np.ndarray
    """Where each row starts and ends in metres, as (rows, 2). NaN is unknown."""
    used: list[str]
    """The labels that say so."""
    notes: list[str]


def locate(layout: Layout, decimal: str | None, good: np.ndarray, totals: np.ndarray) -> Stretches:
    """The notes speak only of the `good` rows, as the others are listed anyway.

    A row of `totals` is no stretch, even if it gives the ends of the whole tunnel.
    """
    cells, labels, rows = layout.cells, layout.labels, layout.cells.index.to_numpy()
    if "chainage" not in labels:
        return Stretches(np.broadcast_to(np.nan, (len(cells), 2)), [], [])
    start, end = labels["chainage"], labels.get("chainage_to")
    unit = start.meaning.unit or (end.meaning.unit if end else None)
    spans = read_spans(cells[start.header], cells[end.header] if end else None, unit, decimal)
    spans[totals] = np.nan
    used, notes = ["chainage", "chainage_to"], []

    if length := labels.get("length"):
        size = units.LENGTH[length.meaning.unit or "m"]
        lengths = read_numbers(cells[length.header], decimal).values * size
        spanned = spans[:, 1] - spans[:, 0]
        if (wrong := good & (spanned > 0) & (abs(spanned - lengths) > 1)).any():
            notes.append(
                f"{length.header!r} is not the length between the chainages in "
                f"{row_list(rows[wrong])}. The chainages were used."
            )
        if (lengths > 0).any() and not ((spanned > 0).any() or (np.diff(spans[:, 0]) < 0).any()):
            spans[:, 1] += np.where(lengths > 0, lengths, 0)
            used.append("length")
            notes.append(f"Each stretch starts at its chainage and runs for its {length.header!r}.")

    unread = good & np.isnan(spans[:, 0]) & ~cells[start.header].isin(BLANKS).to_numpy()
    if np.isnan(spans).all():
        notes.append(f"{start.header!r} holds no chainage that can be read, so it only names rows.")
    elif unread.any():
        notes.append(f"The chainage cannot be read in {row_list(rows[unread])}.")
    return Stretches(spans, used, [*_overlaps(rows, spans), *notes])


def _overlaps(rows: np.ndarray, spans: np.ndarray) -> Iterator[str]:
    stretches = np.flatnonzero(spans[:, 1] > spans[:, 0])
    order = stretches[np.argsort(spans[stretches, 0], kind="stable")]
    starts, ends = spans[order].T
    reach = np.maximum.accumulate(ends)
    furthest = np.maximum.accumulate(np.where(ends == reach, np.arange(len(order)), 0))
    early = np.flatnonzero(starts[1:] < reach[:-1] - 1e-6) + 1
    pairs = (
        f"rows {rows[order[furthest[at - 1]]]} and {rows[order[at]]} "
        f"(from {starts[at]:,.10g} to {min(ends[at], reach[at - 1]):,.10g} m)"
        for at in early
    )
    if len(early):
        yield f"These spans overlap: {'; '.join(first(pairs, len(early)))}."
