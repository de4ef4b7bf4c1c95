"""Arithmetic on intervals of chainage, for all drives at once.

The drives are laid end to end on one line, far apart, and positions on it are whole millimetres.
Intervals of different drives then never meet, and equal chainages compare as equal. An array of
intervals has the shape (count, 2). An interval holds its start and not its end.
"""

import numpy as np

from rockburst.errors import UserError
from rockburst.task.language import _

PER_METRE = 1000
_PER_DRIVE = 2**39
"""Millimetres: more than twice the largest chainage that the reader accepts."""
MAX_PAIRS = 5_000_000


def on_line(drives: np.ndarray, spans: np.ndarray) -> np.ndarray:
    """Convert spans of chainage to intervals on one axis, on which drives lie apart.

    A single station takes up one millimetre, and a row with no chainage gets an empty interval.

    Args:
        drives: The number of each row's drive.
        spans: (rows, 2): the lower and the higher chainage, or NaN.
    """
    millimetres = np.rint(np.nan_to_num(spans) * PER_METRE).astype(np.int64)
    millimetres[:, 1] += (millimetres[:, 0] == millimetres[:, 1]) & ~np.isnan(spans[:, 0])
    return millimetres + (drives.astype(np.int64) * _PER_DRIVE + _PER_DRIVE // 2)[:, None]


def chainage_of(positions: np.ndarray) -> np.ndarray:
    """Convert positions on the line back to metres along their own drives."""
    return (positions % _PER_DRIVE - _PER_DRIVE // 2) / PER_METRE


def drive_of(positions: np.ndarray) -> np.ndarray:
    """Give the number of the drive on which each position lies."""
    return positions // _PER_DRIVE


def metres(intervals: np.ndarray) -> np.ndarray:
    """Give the length of each interval."""
    return (intervals[:, 1] - intervals[:, 0]) / PER_METRE


def union(intervals: np.ndarray, gap: float = 0) -> np.ndarray:
    """Merge the intervals that lie at most `gap` metres apart, and return them in order."""
    intervals = intervals[intervals[:, 1] > intervals[:, 0]]
    if not len(intervals):
        return intervals
    starts, ends = np.sort(intervals, axis=0).T
    apart = starts[1:] - ends[:-1] > gap * PER_METRE
    return np.c_[starts[np.r_[True, apart]], ends[np.r_[apart, True]]]


def overlapping(these: np.ndarray, those: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Find every pair of intervals that share some ground, as positions in the two arrays."""
    order = np.argsort(those[:, 0], kind="stable")
    first = np.searchsorted(np.maximum.accumulate(those[order, 1]), these[:, 0], "right")
    counts = np.maximum(np.searchsorted(those[order, 0], these[:, 1], "left") - first, 0)
    if counts.sum() > MAX_PAIRS + len(these) + len(those):
        raise UserError(_("Too many rows lie on the same ground. Check the chainages."))
    own, steps = repeated(counts)
    other = order[first[own] + steps]
    common = shared(these[own], those[other])
    sharing = common[:, 1] > common[:, 0]
    return own[sharing], other[sharing]


def shared(these: np.ndarray, those: np.ndarray) -> np.ndarray:
    """Give the part that each interval has in common with its partner in the other array."""
    return np.c_[np.maximum(these[:, 0], those[:, 0]), np.minimum(these[:, 1], those[:, 1])]


def outside(these: np.ndarray, those: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Cut `those` out of `these`.

    Returns:
        For each piece that is left, the position in `these` of its interval; and the pieces.
    """
    limits = np.iinfo(np.int64)
    free = np.r_[limits.min, union(those).ravel(), limits.max].reshape(-1, 2)
    own, other = overlapping(these, free)
    return own, shared(these[own], free[other])


def repeated(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Repeat each position by its count, and number its repeats from 0.

    >>> [part.tolist() for part in repeated(np.array([2, 0, 1]))]
    [[0, 0, 2], [0, 1, 0]]
    """
    positions = np.arange(len(counts)).repeat(counts)
    return positions, np.arange(len(positions)) - (np.cumsum(counts) - counts)[positions]
