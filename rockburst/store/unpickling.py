"""Reading a model's pickles: with its own classes, and with the trees of an older scikit-learn.

This module relies on how scikit-learn lays out a pickled tree, which is private. Models of formats
1 and 2 hold such trees, and there is no public way to read them. `.ci/next-scikit-learn` fails when
the layout changes again.
"""

import pickle
from functools import cache
from typing import IO, Any

import numpy as np

from rockburst.store.snapshot import Snapshot

NUMERIC_SPLIT, LEAF = 0, -1
"""Values of a node's `split_kind`."""
NO_CATEGORIES = dict.fromkeys(
    ["categorical_features", "is_categorical_", "_preprocessor", "_categorical_counts"]
)
"""The attributes that trees gained in scikit-learn 1.10, as they are without categories."""
HAVE_TREES = ("sklearn.tree._classes", "sklearn.ensemble._forest", "sklearn.ensemble._gb")


class ModelUnpickler(pickle.Unpickler):
    """Takes the project's and the user's classes from a model's own copy of the source."""

    def __init__(self, snapshot: Snapshot, file: IO[bytes]) -> None:
        super().__init__(file)
        self.snapshot = snapshot

    def find_class(self, module: str, name: str) -> Any:
        """Find a pickled class, in the stored code first, and adapt scikit-learn's old trees."""
        found = super().find_class(self.snapshot.renamed(module), name)
        if (module, name) == ("sklearn.tree._tree", "Tree") and _trees_take_categories():
            return _tree_of_any_version(found)
        if module in HAVE_TREES and isinstance(found, type) and _trees_take_categories():
            return _without_categories(found)
        return found


def _trees_take_categories() -> bool:
    """Tell whether the installed scikit-learn's trees can split on categories (1.10 on)."""
    return "split_kind" in _node_type().names  # type: ignore[operator]


@cache
def _node_type() -> np.dtype:
    """Find the fields of a tree's node in the installed scikit-learn."""
    from sklearn.tree import DecisionTreeRegressor

    return DecisionTreeRegressor().fit([[0]], [0]).tree_.__getstate__()["nodes"].dtype


@cache
def _without_categories(estimator_class: type) -> type:
    """Subclass a tree estimator, with defaults for the attributes that old pickles lack."""
    return type(estimator_class.__name__, (estimator_class,), NO_CATEGORIES)


@cache
def _tree_of_any_version(tree_class: Any) -> type:
    """Subclass scikit-learn's `Tree` so that it also loads pickles from before 1.10."""

    class Tree(tree_class):
        def __new__(cls, features: int, classes: Any, outputs: int, categories: Any = None) -> Any:
            if categories is None:
                categories = np.full(features, -1, np.intp)
            return super().__new__(cls, features, classes, outputs, categories)

        def __setstate__(self, state: dict[str, Any]) -> None:
            stored = state["nodes"]
            nodes = np.zeros(len(stored), _node_type())
            nodes["split_kind"] = np.where(stored["left_child"] < 0, LEAF, NUMERIC_SPLIT)
            for field in stored.dtype.names:
                nodes[field] = stored[field]
            super().__setstate__(state | {"nodes": nodes})

    return Tree
