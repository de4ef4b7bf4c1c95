import numpy as np
import pytest

from experiments.config.grid import read_grid
from rockburst.cases.rows import Rows
from rockburst.members.samplers import oversample

SAMPLERS = ["random_over", "smote", "borderline_smote", "kmeans_smote"]


def sampler_and_rows(name, data):
    (point,) = read_grid([f"data={data}", f"sampler={name}"]).points
    return point.recipe.members[0].sampler, point.evaluation().assignments[0]


def test_kmeans_smote_balances_the_shallow_table_for_every_seed(published):
    sampler, assignment = sampler_and_rows("kmeans_smote", "shallow")
    for seed in range(40):
        for rows in (assignment.rows, assignment.rows[assignment.folds != seed % 5]):
            counts = np.bincount(oversample(rows, sampler, seed)[0].grades)
            assert counts[counts > 1].min() >= np.bincount(rows.grades).max()


@pytest.mark.parametrize("name", SAMPLERS)
def test_real_rows_stay_and_new_ones_are_possible(name):
    sampler, assignment = sampler_and_rows(name, "simulated")
    rows = assignment.rows
    sampled, _ = oversample(rows, sampler, 0)
    assert len(sampled) > len(rows)
    assert np.array_equal(sampled.inputs[: len(rows)], rows.inputs)
    assert (sampled.inputs > 0).all() and (sampled.inputs[:, 2] < sampled.inputs[:, 1]).all()


def test_a_sampler_says_how_it_adapted_to_a_small_grade():
    sampler, _ = sampler_and_rows("smote", "simulated")
    grades = np.repeat([0, 1, 3], [10, 3, 1])
    rows = Rows(np.random.default_rng(0).uniform(1, 9, (14, 4)), grades, np.arange(14))
    sampled, notes = oversample(rows, sampler, 0)
    assert np.bincount(sampled.grades).tolist() == [10, 10, 0, 1]
    assert notes == [
        "the sampler left a grade with one row as it was",
        "the sampler lowered k_neighbors to 2",
    ]
