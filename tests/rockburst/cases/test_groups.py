import numpy as np
import pandas as pd
import pytest
from scipy.sparse.csgraph import connected_components

from rockburst.cases.groups import rocks
from rockburst.cases.tasks import find_task

NAN = np.nan


def task_with(*rock):
    kinds = {name: {"kind": "number"} for name in "abc"}
    inputs = kinds | {"type": {"kind": "category", "categories": ["granite", "marble"]}}
    return find_task({"inputs": inputs, "grades": ["calm", "burst"], "rock": list(rock)})


@pytest.mark.parametrize("seed", range(12))
def test_rocks_equal_those_from_comparing_every_pair(seed):
    rng = np.random.default_rng(seed)
    count = 1 + seed % 3
    values = np.exp(rng.uniform(0, rng.uniform(0.05, 0.3), (150, 3))) * [100, 7, 4]
    values[:, 0] *= rng.choice([-1, 0, 1, 1], 150)
    types = rng.integers(2, size=150)
    first, second = values[:, None, :count], values[:, :count]
    small, large = np.minimum(abs(first), abs(second)), np.maximum(abs(first), abs(second))
    close = ((np.sign(first) == np.sign(second)) & (large <= 1.02 * small)).all(axis=2)
    expected = pd.factorize(connected_components(close & (types[:, None] == types))[1])[0]
    found = rocks(task_with(*"abc"[:count], "type"), np.column_stack([values, types]))
    assert found.tolist() == expected.tolist()


def test_a_row_that_lacks_a_value_has_the_rock_whose_other_values_it_shares():
    rows = [[100, 7, NAN, 0], [100, 7, 4, 0], [100, 7, 9, 0], [101, 7, NAN, 0]]
    assert rocks(task_with(*"abc"), np.array(rows)).tolist() == [0, 0, 1, 2]


def test_one_value_joins_only_rows_that_have_no_more():
    rows = [[100, NAN, NAN, 0], [100, NAN, NAN, 1], [100, 7, 4, 0], [NAN, NAN, NAN, 0]]
    assert rocks(task_with(*"abc"), np.array(rows)).tolist() == [0, 0, 1, 2]


def test_with_no_rock_only_equal_rows_are_one_group():
    rows = [[1, 2, NAN, 0], [1, 2, NAN, 1], [1, 2, NAN, 0]]
    assert rocks(task_with(), np.array(rows)).tolist() == [0, 1, 0]
