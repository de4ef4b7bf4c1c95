"""Rows that tell the same case twice, with values that were rounded or slightly changed."""

import numpy as np
from scipy.spatial import KDTree

from rockburst.task.definition import Task

TOLERANCE = 0.02
"""Two values agree if they differ by this share, or if one is the other rounded."""
CHANCE = 0.02
CANDIDATES = 24
"""Each row is compared with this many of its nearest neighbours, and not with every row."""
TELLING_INPUTS = 3
"""How many of a row's values are taken to be unrelated, in judging whether it is a repeat."""
SEARCHED_INPUTS = 5
"""Neighbours are sought in this many inputs, because a tree is slow in more."""


def find_copies(
    task: Task, rows: np.ndarray, others: np.ndarray, chance: float = CHANCE
) -> np.ndarray:
    """Find the pairs of one of `rows` and one of `others` that it may be a copy of.

    The two agree in every input that both have, and more closely than luck explains: at most
    `chance` of the others would be as near if the inputs were unrelated. Otherwise a large
    table, or one with few inputs, would be full of false copies.

    Returns:
        Positions in `rows` and in `others`, with the shape (2, pairs). A row's nearest pair
        comes first.
    """
    if not len(rows) or not len(others):
        return np.empty((2, 0), int)
    row, other = _neighbours(task, rows, others)
    expected = np.full(len(row), float(len(others)))
    for each, own, theirs in zip(task.inputs, rows.T, others.T, strict=True):
        allowed = np.zeros(len(own))
        if each.kind != "category":
            allowed = np.maximum(TOLERANCE * np.abs(own), _rounding_step(own) / 2)
        gap = np.abs(own[row] - theirs[other])
        agree = np.isnan(gap) | (gap <= allowed[row] + 1e-9)
        row, other, gap = row[agree], other[agree], gap[agree]
        expected = expected[agree] * _share_within(theirs, own[row], gap)
    return np.stack([row, other])[:, expected <= chance]


def equal_by_chance(inputs: np.ndarray) -> np.ndarray:
    """Mark the rows whose values are so common that another row could equal them by luck.

    Only a row's few rarest values count as evidence, because the others may follow from them, as
    when everything is zero in a quiet shift.
    """
    others = len(inputs) - 1
    shares = np.empty(inputs.shape)
    for position, column in enumerate(inputs.T):
        _, value, counts = np.unique(column, return_inverse=True, return_counts=True)
        shares[:, position] = (counts[value] - 1) / max(others, 1)
    return others * np.sort(shares, axis=1)[:, :TELLING_INPUTS].prod(axis=1) > CHANCE


def _neighbours(task: Task, rows: np.ndarray, others: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row with its nearest others, in the inputs that have the fewest gaps and most values."""
    both = np.vstack([rows, others])
    order = np.lexsort(([-len(np.unique(column)) for column in both.T], np.isnan(both).sum(0)))
    complete = int((~np.isnan(both).any(axis=0)).sum())
    columns = []
    for position in order[: complete if complete > 1 else None][:SEARCHED_INPUTS]:
        values = both[:, position]
        values = np.nan_to_num(np.log(values) if task.inputs[position].log else values)
        columns.append(values / (values.std() or 1))
    points = np.column_stack(columns)
    count = min(CANDIDATES, len(others))
    _, nearest = KDTree(points[len(rows) :]).query(points[: len(rows)], count)
    return np.repeat(np.arange(len(rows)), count), np.ravel(nearest)


def _rounding_step(values: np.ndarray) -> np.ndarray:
    """The coarsest step that each value may have been rounded to, such as 0.1 for 7.3."""
    steps = np.zeros(len(values))
    for step in 10.0 ** np.arange(-4, 10):
        multiple = np.abs(values / step - np.round(values / step)) < 1e-6
        # 130 may be rounded to two figures, but 100 is not taken for anything from 50 to 150.
        steps[multiple & ((step <= 1) | (np.abs(values) >= 10 * step))] = step
    # A whole column in fives or in halves shows a step that no single value does.
    known = np.unique(values[~np.isnan(values)])
    if len(known) >= 8 and np.abs(known).max() < 1e12 and (known.round(2) == known).all():
        steps = np.maximum(steps, np.gcd.reduce(np.round(100 * known).astype(np.int64)) / 100)
    return steps


def _share_within(values: np.ndarray, centres: np.ndarray, gaps: np.ndarray) -> np.ndarray:
    """The share of the values within each gap of its centre, or 1 where the gap is unknown."""
    known = np.sort(values[~np.isnan(values)])
    low, high = centres - gaps - 1e-9, centres + gaps + 1e-9
    count = np.searchsorted(known, high, "right") - np.searchsorted(known, low)
    return np.where(np.isnan(gaps), 1, count / max(len(known), 1))
