import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from rockburst.site import line
from rockburst.site.reaches import Alignment
from rockburst.tables.stretches import Locations

NOWHERE = (np.nan, np.nan)
INTERVALS = st.lists(st.tuples(st.integers(0, 30), st.integers(0, 8)), max_size=8).map(
    lambda pairs: np.array(pairs, int).reshape(-1, 2).cumsum(axis=1)
)


def alignment(spans, drives=None):
    drives = np.array(list(drives or [""] * len(spans)), object)
    return Alignment(Locations.of(len(spans), spans=np.array(spans, float), drives=drives))


def reaches(spans, grades, drives=None):
    pieces = alignment(spans, drives).pieces(np.array(grades) >= 0)
    return [pieces.rows[run].tolist() for run in pieces.reaches(np.array(grades)[pieces.rows])]


def test_neighbours_with_one_grade_merge_in_chainage_order():
    spans = [(200, 300), (0, 100), (100, 200), (300, 400)]
    assert reaches(spans, [2, 1, 2, 3]) == [[1], [2, 0], [3]]


def test_a_gap_or_an_ungraded_row_ends_a_reach():
    spans = [(0, 100), (150, 200), (200, 300), (300, 400), NOWHERE]
    assert reaches(spans, [1, 1, -1, 1, 1]) == [[0], [1], [3], [4]]


def test_a_reach_never_passes_from_one_drive_to_another():
    spans = [(0, 100), (100, 200), (0, 100), (100, 200)]
    assert reaches(spans, [1, 3, 3, 1], "LLRR") == [[0], [1], [2], [3]]


def test_stations_are_counted_and_do_not_fill_a_long_gap():
    route = alignment([(0, 0), (100, 100), (200, 200), (5000, 5000)])
    assert not route.in_metres and route.pieces(np.ones(4, bool)).amounts.tolist() == [1] * 4
    extents = line.chainage_of(route.extents).tolist()
    assert extents == [[-50, 50], [50, 150], [150, 300], [4900, 5050]]


def test_places_with_no_chainage_are_never_neighbours():
    assert reaches([NOWHERE] * 3, [1, 1, 1]) == [[0], [1], [2]]


def test_both_rows_of_an_overlap_are_found_on_their_own_drive_alone():
    route = alignment([(0, 500), (100, 200), (500, 600), (0, 500)], "LLLR")
    assert route.overlaps(np.ones(4, bool)).tolist() == [1, 0, -1, -1]


@settings(derandomize=True, max_examples=100, deadline=None)
@given(INTERVALS, INTERVALS)
def test_the_arithmetic_of_intervals_agrees_with_that_of_sets(these, those):
    def points(intervals):
        return {point for start, end in intervals for point in range(start, end)}

    pairs = {
        (one, other)
        for one in range(len(these))
        for other in range(len(those))
        if points(these[[one]]) & points(those[[other]])
    }
    assert set(zip(*line.overlapping(these, those), strict=True)) == pairs
    assert points(line.union(these)) == points(these)
    owners, pieces = line.outside(these, those)
    for one in range(len(these)):
        assert points(pieces[owners == one]) == points(these[[one]]) - points(those)
