"""Which cases share a rock. A split that parts them leaks the answer into the test."""

from itertools import product

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from rockburst.errors import UserError
from rockburst.task.definition import Task

SAME_ROCK = 0.02
MAX_ROCK_INPUTS = 5
CROWDED = 1000
"""Among more rocks than this, unrelated ones often agree within `SAME_ROCK` by luck."""


def rocks(task: Task, inputs: np.ndarray, tolerance: float = SAME_ROCK) -> np.ndarray:
    """Number the rocks: the task's `rock` inputs each agree within the tolerance, transitively.

    Categories must be equal. So must all the values of a row that lacks some of these inputs,
    because a tolerance on one or two would chain every row to the next. Where the task names no
    rock, rows are one group if all their inputs are equal.
    """
    if not task.rock:
        return equal_rows(inputs)
    if len(task.rock) > MAX_ROCK_INPUTS:
        raise UserError(f"task.rock may name {MAX_ROCK_INPUTS} inputs, not {len(task.rock)}.")
    values = task.features(inputs, task.rock)
    gaps = np.isnan(values)
    complete = np.flatnonzero(~gaps.any(axis=1))
    numeric = np.array([not task.is_category(name) for name in task.rock])
    edges = [chain(equal_rows(inputs)), complete[_close(values[complete], numeric, tolerance)]]
    fullest_first = np.argsort(gaps.sum(axis=1), kind="stable")
    for lacks in np.unique(gaps[gaps.any(axis=1) & ~gaps.all(axis=1)], axis=0):
        lacking = (gaps == lacks).all(axis=1)
        # One value is too little to pick out the rock of a fuller row.
        pool = fullest_first if (~lacks).sum() > 1 else np.flatnonzero(lacking)
        kinds = equal_rows(values[pool][:, ~lacks])
        first = pool[np.unique(kinds, return_index=True)[1]][kinds]
        edges.append(np.stack([pool, first])[:, lacking[pool]])
    return components(len(inputs), edges)


def certain_rocks(task: Task, inputs: np.ndarray) -> np.ndarray:
    """Number the rocks as `rocks` does, with -1 where a row has too few values to be sure.

    These rocks join sites. In a crowded table the tolerance narrows, so that lucky agreements
    stay as few as in a small one. They would otherwise chain all its sites into one.
    """
    if not task.rock:
        return np.full(len(inputs), -1)
    values = task.features(inputs, task.rock)
    crowding = max(len(np.unique(equal_rows(values))) / CROWDED, 1)
    numbers = rocks(task, inputs, SAME_ROCK / crowding ** (2 / max(len(task.rock), 2)))
    return np.where((~np.isnan(values)).sum(axis=1) >= min(2, len(task.rock)), numbers, -1)


def equal_rows(values: np.ndarray) -> np.ndarray:
    """Number the different rows of an array in the order of their first appearance."""
    table = pd.DataFrame(values)
    return table.groupby(list(table), sort=False, dropna=False).ngroup().to_numpy()


def chain(labels: np.ndarray) -> np.ndarray:
    """List edges that connect all rows with the same label, with the shape (2, edges).

    A row with a negative label is connected to nothing.
    """
    order = np.argsort(labels, kind="stable")
    pairs = np.stack([order[:-1], order[1:]])
    left, right = labels[pairs]
    return pairs[:, (left == right) & (left >= 0)]


def components(size: int, edges: list[np.ndarray]) -> np.ndarray:
    """Number the groups of rows that the edges connect, in the order of their first rows."""
    start, end = np.hstack(edges)
    graph = coo_array((np.ones(len(start)), (start, end)), shape=(size, size))
    return pd.factorize(connected_components(graph, directed=False)[1])[0]


def _close(values: np.ndarray, numeric: np.ndarray, tolerance: float) -> np.ndarray:
    """Edges that connect the rows whose numbers are within the tolerance, and the rest equal."""
    kinds = equal_rows(values)
    if not len(values) or not numeric.any():
        return chain(kinds)
    first = np.unique(kinds, return_index=True)[1]
    numbers, categories = values[first][:, numeric], values[first][:, ~numeric]
    exact = equal_rows(np.hstack([np.sign(numbers), categories]))
    points = np.log(np.where(numbers == 0, 1, np.abs(numbers))) / np.log1p(tolerance)
    # Listing all close pairs is quadratic where rocks crowd. All points in a unit cell are
    # close, so one edge to the nearest point of each adjacent cell joins the same groups.
    cells = np.floor(points)
    tree = KDTree(np.column_stack([points, 2 * cells, 2 * exact]))
    edges = [chain(equal_rows(np.column_stack([cells, exact])))]
    for offset in product((-1, 0, 1), repeat=points.shape[1]):
        if offset > (0,) * len(offset):
            targets = np.column_stack([points, 2 * (cells + offset), 2 * exact])
            _, nearest = tree.query(targets, p=np.inf, distance_upper_bound=1 + 1e-9)
            found = np.flatnonzero(nearest < len(points))
            edges.append(np.stack([found, nearest[found]]))
    return np.hstack([chain(kinds), first[np.hstack(edges)]])
