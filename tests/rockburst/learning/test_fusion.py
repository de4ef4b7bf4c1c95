"""Voting and stacking against scikit-learn's own ensembles, fitted the plain way."""

import numpy as np
import pytest

from benchmarks import baseline
from experiments.config.grid import read_grid
from tests.conftest import SMALL

WEIGHTED = ("vote_accuracy", "vote_precision", "vote_recall", "vote_f1", "vote_cv_mean")


def uncached(job):
    return job(uncached)


@pytest.mark.parametrize("fusion", ["vote_equal", *WEIGHTED, "stack_lr", "stack_nb"])
def test_it_gives_the_probabilities_of_scikit_learn(fusion):
    (point,) = read_grid([*SMALL, "learner=[lr,dt,knn]", f"fusion={fusion}"]).points
    evaluation = point.evaluation()
    result, (split,) = uncached(evaluation), evaluation.splits
    rows, folds = split.rows, split.folds

    theirs = baseline.fit(point.recipe, rows[folds != 0], folds[folds != 0])
    ours = result.predictions.filter(regex="^p_")[folds == 0]
    np.testing.assert_allclose(ours, theirs.predict_proba(rows.inputs[folds == 0]), atol=1e-6)
    if fusion in WEIGHTED:
        weights = np.array(baseline.fit(point.recipe, rows, folds).weights)
        np.testing.assert_allclose(list(result.weights.values()), weights / weights.sum())
