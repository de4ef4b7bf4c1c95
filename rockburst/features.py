"""From the four measured inputs to the features that a learner sees."""

from collections.abc import Sequence

import numpy as np

from rockburst.schema import FEATURES


def derive(inputs: np.ndarray, features: Sequence[str] = FEATURES) -> np.ndarray:
    """The named features, from an array whose columns are `INPUTS`."""
    sigma_theta, sigma_c, sigma_t, _ = inputs.T
    columns = dict(
        zip(FEATURES, [*inputs.T, sigma_theta / sigma_c, sigma_c / sigma_t], strict=True)
    )
    return np.column_stack([columns[name] for name in features])
