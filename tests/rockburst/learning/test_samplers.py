"""One contract, over every sampler that imbalanced-learn lists."""

import numpy as np
import pytest
from imblearn.utils.testing import all_estimators

from rockburst.cases.published import shallow_rows
from rockburst.cases.rows import Rows
from rockburst.errors import Inapplicable
from rockburst.estimator import recipes
from rockburst.learning.recipe import Component
from rockburst.learning.samplers import resample
from rockburst.task.loading import make_task, shipped_task
from tests.options import choices

TASK = shipped_task()
SHIPPED = [name for name in choices("sampler") if name != "none"]
LISTED = dict(all_estimators(type_filter="sampler"))


def rows_of(table):
    return Rows(TASK.encode(table), table["grade"].to_numpy(), np.arange(len(table)))


@pytest.mark.parametrize("name", LISTED)
def test_it_gives_the_librarys_own_rows(simulated, name):
    kind, rows = LISTED[name], rows_of(simulated.rows.query("grade == 1 or index % 2 == 0"))
    params = {
        "SMOTENC": {"categorical_features": [3]},
        "KMeansSMOTE": {"cluster_balance_threshold": 0.0, "kmeans_estimator": 2},
    }.get(name, {})
    sampled, real, notes = resample(TASK, rows, Component(f"{kind.__module__}.{name}", params), 3)

    library = kind(**params)
    library.set_params(**{key: 3 for key in library.get_params() if key == "random_state"})
    scale = 1 if name == "FunctionSampler" else rows.inputs.std(axis=0)
    inputs, grades = library.fit_resample(rows.inputs / scale, rows.grades)
    np.testing.assert_allclose(sampled.inputs, inputs * scale)
    assert np.array_equal(sampled.grades, grades) and not notes
    assert np.array_equal(sampled.grades, rows.grades[sampled.groups])
    assert np.array_equal(sampled.inputs[real], rows.inputs[sampled.groups[real]])
    assert len(set(sampled.groups[real])) == real.sum()


def test_a_users_strategy_is_kept(simulated):
    rows, smote = rows_of(simulated.rows), "imblearn.over_sampling.SMOTE"
    sampled, real, _ = resample(TASK, rows, Component(smote, {"sampling_strategy": "minority"}), 0)
    assert set(sampled.grades[~real]) == {np.bincount(rows.grades).argmin()}


def test_what_the_library_refuses_is_refused_with_its_reason(simulated):
    sampler = Component("imblearn.over_sampling.SMOTE", {"sampling_strategy": 0.5})
    with pytest.raises(Inapplicable, match="only when the type of target is binary"):
        resample(TASK, rows_of(simulated.rows), sampler, 0)


@pytest.mark.parametrize("name", SHIPPED)
def test_a_shipped_sampler_changes_any_part_of_the_shallow_table(published, name):
    rows = rows_of(shallow_rows())
    for seed in range(10):
        part = rows[np.random.default_rng(seed).permutation(len(rows))[:45]]
        sampled, _, _ = resample(TASK, part, recipes.sampler(name), seed)
        assert np.bincount(sampled.grades).tolist() != np.bincount(part.grades).tolist()
        assert (sampled.inputs > 0).all() and (sampled.inputs[:, 2] < sampled.inputs[:, 1]).all()


@pytest.mark.parametrize("name", ["smote", "smote_tomek"])
def test_a_sampler_says_how_it_adapted_to_a_small_grade(name):
    grades = np.repeat([0, 1, 3], [10, 3, 1])
    inputs = np.random.default_rng(0).uniform(1, 2, (14, 4)) + 9 * grades[:, None]
    sampled, _, notes = resample(
        TASK, Rows(inputs, grades, np.arange(14)), recipes.sampler(name), 0
    )
    assert np.bincount(sampled.grades).tolist() == [10, 10, 0, 1]
    assert notes == [
        "the sampler left a grade with one row as it was",
        "the sampler lowered k_neighbors to 2",
    ]


def test_a_new_row_has_a_real_category():
    inputs = {"kind": {"kind": "category", "categories": [*"abc"]}, "x": None}
    task, rng = (
        make_task({"name": "t", "grades": [0, 1], "inputs": inputs}),
        np.random.default_rng(0),
    )
    values = np.c_[rng.choice([0, 2], 60), rng.normal(size=60)]
    rows = Rows(values, (np.arange(60) < 10).astype(int), np.arange(60))
    sampled, real, _ = resample(task, rows, recipes.sampler("smote"), 0)
    assert set(sampled.inputs[~real, 0]) == {0, 2} and len(set(sampled.inputs[:, 1])) == 100
