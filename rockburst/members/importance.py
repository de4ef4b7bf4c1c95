"""How much a member relies on each of its features."""

import numpy as np

from rockburst.cases.rows import Rows
from rockburst.evaluation.scores import rps
from rockburst.features import derive
from rockburst.members.member import Member

SAMPLE = 1000


def importances(member: Member, rows: Rows) -> dict[str, float]:
    """Shares that sum to 1: the estimator's own, or else the rise in RPS when one is shuffled."""
    shares = getattr(member.classifier.estimator, "feature_importances_", None)
    if shares is None:
        rng = np.random.default_rng(0)
        rows = rows[rng.permutation(len(rows))[:SAMPLE]]
        values = derive(rows.inputs, member.features)
        shuffled = np.eye(len(member.features), dtype=bool)[:, None, :]
        trials = np.vstack([values, *np.where(shuffled, rng.permutation(values), values)])
        probabilities = member.classifier.predict_proba(trials)
        loss = rps(rows.grades, probabilities.reshape(len(shuffled) + 1, len(rows), -1)).mean(1)
        shares = np.maximum(loss[1:] - loss[0], 0)
    shares = np.nan_to_num(np.asarray(shares, float))
    return dict(zip(member.features, (shares / (shares.sum() or 1)).tolist(), strict=True))
