"""Whether a table's rows seem to be in some order that no column states."""

import numpy as np

REACHES = (1, 10, 50)
"""A row is compared with the next row, and with longer runs, in which a slow drift shows."""
LEAST_CORRELATION = 0.02
STANDARD_ERRORS = 4
SHUFFLES = 200


def neighbours_are_alike(grades: np.ndarray) -> bool:
    """Say whether neighbouring rows are much more alike in grade than chance allows.

    A table that is merely sorted by grade does not count, since its order carries nothing else.

    >>> neighbours_are_alike(np.tile(np.repeat([0, 1], 20), 5))
    True
    >>> neighbours_are_alike(np.repeat([0, 1], 100))
    False
    """
    if np.count_nonzero(np.diff(grades)) < len(np.unique(grades)):
        return False
    scores = (grades - grades.mean()) / grades.std()
    rng = np.random.default_rng(0)
    for reach in REACHES:
        found = _correlation(scores, reach)
        if found < max(LEAST_CORRELATION, STANDARD_ERRORS / np.sqrt(reach * len(grades))):
            continue
        # That standard error is too small for a very rare grade, so shuffled tables decide.
        if all(_correlation(rng.permutation(scores), reach) < found for _ in range(SHUFFLES)):
            return True
    return False


def _correlation(scores: np.ndarray, reach: int) -> float:
    """The mean correlation of standard scores with each of the next `reach` rows."""
    products = sum(scores[:-lag] @ scores[lag:] for lag in range(1, reach + 1))
    return float(products / reach / len(scores))
