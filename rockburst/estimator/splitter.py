"""A sweep's folds, for scikit-learn."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import BaseCrossValidator
from sklearn.utils import check_consistent_length

from rockburst.cases.rows import group_folds


class SiteKFold(BaseCrossValidator):
    """Folds that keep each site whole. They are a sweep's, given its cases in its order.

    Args:
        n_splits: As `protocol.folds`.
        n_repeats: As `protocol.repeats`: how many times the sites are split anew.
        random_state: As `protocol.seed`.

    Examples:
        >>> sites = ["a", "a", "b", "c", "c", "c"]
        >>> sorted(test.tolist() for _, test in SiteKFold(3).split(sites, groups=sites))
        [[0, 1], [2], [3, 4, 5]]
    """

    __metadata_request__split = {"groups": True}  # noqa: RUF012

    def __init__(self, n_splits: int = 5, *, n_repeats: int = 1, random_state: int = 0) -> None:
        self.n_splits = n_splits
        self.n_repeats = n_repeats
        self.random_state = random_state

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """Count the splits that `split` yields."""
        return self.n_splits * self.n_repeats

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[tuple[Any, Any]]:
        """Yield the positions of the training rows and of the test rows."""
        check_consistent_length(X, y, groups)
        sites = site_numbers(groups)
        if not 2 <= self.n_splits <= sites.max() + 1:
            raise ValueError(f"{sites.max() + 1} site(s) cannot make {self.n_splits} folds.")
        for repeat in range(self.n_repeats):
            folds = group_folds(sites, self.n_splits, [self.random_state, repeat])
            for fold in range(self.n_splits):
                yield np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)


def site_numbers(groups: Any) -> np.ndarray:
    """Number each row's site, in the order in which the sites first appear."""
    if groups is None:
        raise ValueError("Give each row's site as `groups`.")
    numbers = pd.factorize(np.asarray(groups))[0]
    if (numbers < 0).any():
        raise ValueError("Some rows of `groups` have no site.")
    return numbers
