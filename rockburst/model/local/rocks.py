"""An effect that similar rocks share, so that one which burst hard is expected to do so again."""

from dataclasses import dataclass
from typing import Self

import numpy as np

SIMILARITY = {0.5: 2 / 3, 0.1: 1 / 3}
"""By distance in deviations, the share of a rock's effect that reaches the rocks that near."""
MAX_ROCKS = 60


@dataclass(frozen=True, eq=False)
class Rocks:
    """A Gaussian process over the free terms, as columns for a regression (Nyström's method)."""

    centres: np.ndarray
    whitening: np.ndarray

    @classmethod
    def of(cls, free: np.ndarray) -> Self:
        """Choose the basis from the free terms of the logged cases, whatever their order."""
        centres = np.unique(free, axis=0) if free.size else free[:0]
        centres = centres[:: max(-(-len(centres) // MAX_ROCKS), 1)]
        root = np.linalg.cholesky(_similarity(centres, centres) + 1e-4 * np.eye(len(centres)))
        return cls(centres, np.linalg.inv(root).T)

    def __call__(self, free: np.ndarray) -> np.ndarray:
        """Give the columns for some rows, as (rows, centres), from their free terms."""
        return _similarity(free, self.centres) @ self.whitening


def _similarity(these: np.ndarray, those: np.ndarray) -> np.ndarray:
    """Compute the kernel between two sets of rocks, as (these, those)."""
    squares = np.sum(these**2, axis=1)[:, None] + np.sum(those**2, axis=1) - 2 * these @ those.T
    squares /= max(these.shape[1], 1)
    return np.sum([share * np.exp(-squares / near**2 / 2) for near, share in SIMILARITY.items()], 0)
