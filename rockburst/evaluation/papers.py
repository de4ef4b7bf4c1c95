"""The papers' leaky test: resample every row, and only then hold out a fifth at random."""

from math import ceil

import numpy as np

from rockburst.cases.rows import Rows
from rockburst.cases.table import Cases
from rockburst.learning.imputer import Imputer
from rockburst.learning.recipe import Component, Protocol

TEST_SHARE = 0.2


def resampled(
    cases: Cases, protocol: Protocol, sampler: Component | None, seed: int
) -> tuple[Rows, np.ndarray, list[str]]:
    """Resample all rows, repeats included, before any of them is held out.

    The sampler sees the inputs in their own units, as in the ensembles paper, unless the protocol
    normalises them, as the shallow paper does.

    Returns:
        The rows, whose groups are the numbers of the rows that they came from; which of them are
        real; and notes on how the sampler was adapted.
    """
    from rockburst.learning.samplers import resample

    task, table = cases.task, cases.rows
    inputs = task.encode(table)
    inputs = Imputer.of(task, inputs).imputed(inputs)
    rows = Rows(inputs, table["grade"].to_numpy(np.int64), np.arange(len(table)))
    if protocol.normalise:
        return resample(task, rows, sampler, seed, np.ptp)
    return resample(task, rows, sampler, seed, _own_units)


def _own_units(values: np.ndarray, axis: int) -> np.ndarray:
    """Give every input a scale of 1, so that the sampler sees it unscaled."""
    return np.ones_like(values.sum(axis=axis))


def split(rows: int, protocol: Protocol, repeat: int) -> np.ndarray:
    """Give each row its fold: 0 for the test rows, and from 1 for the inner folds of the others.

    Neither paper stratifies, so the grades play no part.
    """
    position = np.random.default_rng([protocol.seed, repeat]).permutation(rows)
    return np.where(position < ceil(TEST_SHARE * rows), 0, 1 + position % protocol.folds)
