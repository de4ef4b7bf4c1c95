"""Which cases share a rock or a site. Splitting either leaks the answer into the test."""

from itertools import product

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

ROCK = ["sigma_c", "sigma_t", "wet"]
SAME_ROCK = 1.02


def rocks(table: pd.DataFrame) -> np.ndarray:
    """Number the rocks: σc, σt and Wet each within a factor of 1.02, joined transitively."""
    points = np.log(table[ROCK].to_numpy(float)) / np.log(SAME_ROCK)
    # Listing all close pairs is quadratic where rocks crowd. All points in a unit cell are
    # close, so one edge to the nearest point of each adjacent cell joins the same groups.
    cells = np.floor(points)
    points, first, inverse = np.unique(points, axis=0, return_index=True, return_inverse=True)
    cells = cells[first]
    tree = KDTree(np.hstack([points, 2 * cells]))
    edges = [_chain(np.unique(cells, axis=0, return_inverse=True)[1])]
    for offset in product((-1, 0, 1), repeat=len(ROCK)):
        if offset > (0, 0, 0):
            targets = np.hstack([points, 2 * (cells + offset)])
            _, nearest = tree.query(targets, p=np.inf, distance_upper_bound=1 + 1e-9)
            found = np.flatnonzero(nearest < len(points))
            edges.append(np.stack([found, nearest[found]]))
    return pd.factorize(_components(len(points), edges)[inverse])[0]


def sites(stated: pd.Series, rock: np.ndarray, loose: np.ndarray) -> np.ndarray:
    """Name each case's site, after the first stated site in it, or else after its rock.

    Cases with the same stated site stay together. A rock joins all its cases if one of them is
    `loose`: its stated site is absent, or is only a citation that others may have retold.
    """
    joining = np.where(np.isin(rock, rock[loose]), rock, -1)
    group = _components(len(rock), [_chain(pd.factorize(stated)[0]), _chain(joining)])
    by_rock = pd.Series(rock + 1, index=stated.index).map("rock-{}".format)
    return stated.groupby(group).transform("first").fillna(by_rock).to_numpy()


def _chain(labels: np.ndarray) -> np.ndarray:
    """Edges that join the rows of each label. A negative label joins nothing."""
    order = np.argsort(labels, kind="stable")
    pairs = np.stack([order[:-1], order[1:]])
    left, right = labels[pairs]
    return pairs[:, (left == right) & (left >= 0)]


def _components(size: int, edges: list[np.ndarray]) -> np.ndarray:
    start, end = np.hstack(edges)
    graph = coo_array((np.ones(len(start)), (start, end)), shape=(size, size))
    return connected_components(graph, directed=False)[1]
