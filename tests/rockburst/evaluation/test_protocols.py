from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from rockburst.evaluation.protocols import make_splits
from rockburst.learning.recipe import Component, Protocol


@pytest.mark.parametrize(("name", "column"), [("site", "site"), ("rock", "rock_group")])
def test_no_split_parts_a_group(published, name, column):
    for split in make_splits(published, Protocol(name)):
        folds = pd.Series(split.folds).groupby(published.distinct[column])
        assert folds.nunique().max() == 1
        assert len(split.rows) == 320


def test_repeats_really_differ(published):
    pairs = combinations(make_splits(published, Protocol()), 2)
    assert max(adjusted_rand_score(one.folds, other.folds) for one, other in pairs) < 0.5


def test_the_papers_test_a_fifth_of_the_oversampled_rows(simulated):
    smote = Component("imblearn.over_sampling.SMOTE")
    (split,) = make_splits(simulated, Protocol("paper", repeats=1), smote)
    assert len(set(np.bincount(split.rows.grades))) == 1
    assert np.mean(split.folds == 0) == pytest.approx(0.2, abs=0.01)
    assert not split.real[split.folds == 0].all()
