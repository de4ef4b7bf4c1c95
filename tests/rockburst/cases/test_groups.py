import numpy as np
import pandas as pd
import pytest
from scipy.sparse.csgraph import connected_components

from rockburst.cases.groups import ROCK, rocks
from rockburst.cases.simulated import simulated_rows
from rockburst.cases.table import assemble


@pytest.mark.parametrize("seed", range(20))
def test_rocks_equal_those_from_comparing_every_pair(seed):
    rng = np.random.default_rng(seed)
    values = np.exp(rng.uniform(0, rng.uniform(0.05, 0.3), (150, 3))) * [100, 7, 4]
    close = (np.abs(np.log(values[:, None] / values)) <= np.log(1.02)).all(axis=2)
    expected = pd.factorize(connected_components(close)[1])[0]
    assert rocks(pd.DataFrame(values, columns=ROCK)).tolist() == expected.tolist()


def test_a_case_with_no_site_joins_the_site_of_its_rock():
    rows = simulated_rows(40, seed=0)
    twin = rows.iloc[[0]].assign(site=None, sigma_theta=1.5)
    stranger = twin.assign(sigma_c=333.0)
    sites = assemble("cases", pd.concat([rows, twin, stranger])).rows["site"]
    assert sites[40] == sites[0]
    assert sites[41].startswith("rock-")


def test_a_repeat_is_dropped_but_another_grade_is_kept():
    rows = simulated_rows(40, seed=0)
    regraded = rows.iloc[[1]].assign(grade=(rows["grade"][1] + 1) % 4)
    cases = assemble("cases", pd.concat([rows, rows.iloc[[0]], regraded]))
    assert (len(cases.rows), len(cases.distinct)) == (42, 41)
