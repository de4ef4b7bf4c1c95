import pytest

from rockburst.cases.simulated import simulated_rows


@pytest.mark.parametrize("count", [1, 7, 320, 5000])
def test_it_gives_any_number_of_possible_rows(count):
    rows = simulated_rows(count, seed=1)
    assert len(rows) == count
    assert rows.eval("0 < sigma_t < sigma_c <= 300 and 0 < sigma_theta <= 300 and wet > 0").all()


def test_the_seed_fixes_the_rows():
    assert simulated_rows(50, 0).equals(simulated_rows(50, 0))
    assert not simulated_rows(50, 0).equals(simulated_rows(50, 1))


def test_sites_differ_by_more_than_chance():
    rows = simulated_rows(4000, seed=0)
    within = rows["grade"] - rows.groupby("site")["grade"].transform("mean")
    assert within.var() < 0.7 * rows["grade"].var()
