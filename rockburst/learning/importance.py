"""How much a member relies on each of its features."""

from typing import TYPE_CHECKING

import numpy as np

from rockburst.cases.rows import Rows

if TYPE_CHECKING:
    from rockburst.learning.member import Member

SAMPLE = 256


def sampled(tested: int) -> np.ndarray:
    """Choose the positions of the test rows to permute. A small fold's rows are used twice."""
    return np.resize(np.random.default_rng(0).permutation(tested), min(2 * tested, SAMPLE))


def permuted(member: Member, training: Rows, tested: np.ndarray) -> np.ndarray:
    """Predict for the `sampled` test inputs: as they are, then with each feature replaced.

    The shape is (1 + features, rows, grades). A replacement comes from a random training row,
    because the rows of one site may hardly differ.
    """
    rows = sampled(len(tested))
    donors = np.random.default_rng(0).integers(len(training), size=len(rows))
    own, other = (
        member.task.features(member.imputer.imputed(inputs), member.features)
        for inputs in (tested[rows], training.inputs[donors])
    )
    replaced = np.eye(len(member.features), dtype=bool)[:, None, :]
    values = np.vstack([own, *np.where(replaced, other, own)])
    return member.from_features(values).reshape(len(replaced) + 1, len(rows), -1)


def own_importances(member: Member) -> dict[str, float]:
    """Return the estimator's `feature_importances_` as shares by feature, if it has them."""
    own = getattr(member.classifier.estimator, "feature_importances_", None)
    if own is None or member.transformers:  # After a transformer, a column is no longer a feature.
        return {}
    shares = np.bincount(member.columns.features, np.nan_to_num(own), len(member.features))
    return dict(zip(member.features, (shares / (shares.sum() or 1)).tolist(), strict=True))
