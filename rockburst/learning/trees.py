"""Fitted decision trees as plain arrays, which need no version of scikit-learn to be read."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

PATHS_AT_ONCE = 16_384
"""How many pairs of a row and a tree are followed together. More would not fit the CPU's cache."""


@dataclass(frozen=True, eq=False)
class Trees:
    """The nodes of several trees, one tree after another. Most arrays have one entry per node."""

    roots: np.ndarray
    """The first node of each tree."""
    features: np.ndarray
    thresholds: np.ndarray
    """A row goes to the right child if its feature is above this."""
    missing_goes_right: np.ndarray
    children: np.ndarray
    """Shape (nodes, 2): the left child and the right one. A leaf is both of its own children."""
    values: np.ndarray
    """Shape (nodes, outputs): a classifier's share of each class, or a regressor's one value."""
    depth: int

    @classmethod
    def from_estimators(cls, estimators: Sequence[Any]) -> Self:
        """Copy fitted scikit-learn trees that have one target, such as a forest's `estimators_`."""
        trees = [estimator.tree_ for estimator in estimators]

        def joined(attribute: str) -> np.ndarray:
            return np.concatenate([getattr(tree, attribute) for tree in trees])

        sizes = [tree.node_count for tree in trees]
        roots = np.cumsum([0, *sizes[:-1]])
        children = np.column_stack([joined("children_left"), joined("children_right")])
        is_leaf = children[:, 0] < 0
        children += np.repeat(roots, sizes)[:, None]
        children[is_leaf] = np.flatnonzero(is_leaf)[:, None]
        return cls(
            roots=roots,
            features=np.where(is_leaf, 0, joined("feature")),
            thresholds=joined("threshold"),
            missing_goes_right=joined("missing_go_to_left") == 0,
            children=children,
            values=joined("value")[:, 0],
            depth=max(tree.max_depth for tree in trees),
        )

    def mean(self, X: np.ndarray) -> np.ndarray:
        """Average the trees' answers for `X`, of shape (rows, features), into (rows, outputs)."""
        # scikit-learn rounds its inputs to single precision before it compares them.
        X = np.asarray(X, np.float32).astype(float)
        answers = np.empty((len(X), self.values.shape[1]))
        step = max(PATHS_AT_ONCE // len(self.roots), 1)
        for start in range(0, len(X), step):
            leaves = self._leaves(X[start : start + step])
            answers[start : start + step] = self.values.take(leaves, axis=0).mean(axis=0)
        return answers

    def _leaves(self, X: np.ndarray) -> np.ndarray:
        """Find the leaf that each row reaches in each tree, with the shape (trees, rows)."""
        nodes = np.repeat(self.roots[:, None], len(X), axis=1)
        row_starts = np.arange(len(X)) * X.shape[1]
        has_missing = np.isnan(X).any()
        for _ in range(self.depth):
            asked = X.take(row_starts + self.features.take(nodes))
            goes_right = asked > self.thresholds.take(nodes)
            if has_missing:
                goes_right |= np.isnan(asked) & self.missing_goes_right.take(nodes)
            nodes = self.children.take(2 * nodes + goes_right)
        return nodes
