import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from rockburst.site.reaches import Alignment

NOWHERE = (np.nan, np.nan)


def reaches(spans, grades):
    found = Alignment.of(np.array(spans, float)).reaches(np.array(grades))
    return [rows.tolist() for rows in found]


def test_neighbours_with_one_grade_merge_in_chainage_order():
    spans = [(200, 300), (0, 100), (100, 200), (300, 400)]
    assert reaches(spans, [2, 1, 2, 3]) == [[1], [2, 0], [3]]


def test_a_gap_or_an_ungraded_row_ends_a_reach():
    spans = [(0, 100), (150, 200), (200, 300), (300, 400), NOWHERE]
    assert reaches(spans, [1, 1, -1, 1, 1]) == [[0], [1], [3], [4]]


def test_twin_tubes_keep_their_own_reaches():
    assert reaches([(0, 100), (100, 200), (50, 150), (150, 250)], [1] * 4) == [[0, 1], [2, 3]]


def test_stations_are_counted_and_do_not_fill_a_long_gap():
    route = Alignment.of(np.array([0.0, 100, 200, 5000]).repeat(2).reshape(-1, 2))
    assert not route.in_metres and route.weights.tolist() == [1] * 4
    assert route.extents.tolist() == [[-50, 50], [50, 150], [150, 300], [4900, 5050]]


def test_without_chainage_rows_are_neighbours_in_file_order():
    assert reaches([NOWHERE] * 4, [1, 1, 2, 1]) == [[0, 1], [2], [3]]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 12), st.integers(1, 4), st.integers(0, 1)), min_size=1))
def test_every_metre_is_in_one_reach(rows):
    start, length, grades = np.array(rows).T
    route = Alignment.of(np.c_[start, start + length] * 0.1)
    found, (pieces, depth) = route.reaches(grades), route.cover()
    assert sorted(np.concatenate(found)) == list(range(len(rows)))
    for reach in found:
        assert len(set(grades[reach])) == 1
        assert length[reach].sum() == (start + length)[reach[-1]] - start[reach[0]]
    assert np.isclose(np.diff(pieces)[:, 0] @ depth, route.lengths.sum())
