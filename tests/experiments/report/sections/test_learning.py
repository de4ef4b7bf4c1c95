import numpy as np
import pytest
from sklearn.metrics import auc, roc_auc_score

from experiments.report.sections.learning import SHARES, TEST, thinned
from experiments.report.sections.scores import mean_roc
from rockburst.evaluation.protocols import make_splits
from rockburst.learning.recipe import Protocol


def test_a_learning_curve_trains_on_growing_sets_of_whole_sites_and_never_on_a_tested_one(
    simulated,
):
    (whole,) = make_splits(simulated, Protocol(repeats=1))
    for fold in whole.tests:
        tested, before = whole.folds == fold, set()
        for share in SHARES:
            part = thinned(whole, fold, share)
            sites = set(part.sites[part.folds != TEST])
            assert before < sites and not sites & set(whole.sites[tested])
            assert np.sum(part.folds != TEST) == np.isin(whole.sites, list(sites)).sum()
            assert np.array_equal(part.rows.inputs[part.folds == TEST], whole.rows.inputs[tested])
            before = sites


def test_the_area_under_a_drawn_roc_curve_is_scikit_learns_auc():
    rng = np.random.default_rng(0)
    truth = rng.integers(3, size=80)
    tests = [(truth, (0.4 * np.eye(3)[truth] + rng.random((80, 3))).round(n)) for n in (1, 3)]
    (curve, area), areas = mean_roc(tests, 1), [roc_auc_score(t == 1, p[:, 1]) for t, p in tests]
    assert abs(auc(curve.index, curve) - np.mean(areas)) < 0.002
    assert area == pytest.approx(np.mean(areas))
