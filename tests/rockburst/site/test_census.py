"""What a log that records every round does to the plan. All the cases are simulated."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.drives import forward_scores
from rockburst import RockburstClassifier
from rockburst.cases.simulated import simulated_rows
from rockburst.errors import UserError
from rockburst.model.local.floors import QUIET
from rockburst.site.forecast import Forecast
from rockburst.site.frames import answer_frame
from rockburst.site.log import Design, Entries
from rockburst.site.reaches import Alignment
from rockburst.site.totals import Totals
from rockburst.tables.stretches import Locations
from rockburst.task.measurements import Measurements

INPUTS = ["sigma_theta", "sigma_c", "sigma_t", "wet"]
ROUND = 5
SEEDED = settings(derandomize=True, max_examples=15, deadline=None)
STRESSES = st.sampled_from([8, 25, 50, 80, 120])
ROUNDS = st.lists(st.sampled_from([0] * 12 + [1, 1, 2, 3]), min_size=1, max_size=90).map(np.array)


@pytest.fixture(scope="module")
def classifier():
    cases = simulated_rows(300, seed=0)
    unfitted = RockburstClassifier("ordinal_logit", "none", folds=3)
    return unfitted.fit(cases[INPUTS], cases["grade"], cases["site"])


@pytest.fixture(scope="module")
def model(classifier):
    return classifier.model_


def granite(stresses):
    return Measurements.exact(np.array([[stress, 150, 8, 5] for stress in stresses], float))


def forecast(model, rows, entries=(), direction=1):
    """`rows` are (from, to, stress), and `entries` (from, to, grade), counted from chainage 0."""
    rows, entries = np.array(rows, float), np.array(entries, float).reshape(-1, 3)
    places = Locations.of(len(rows), spans=np.sort(direction * rows[:, :2]))
    good = np.ones(len(rows), bool)
    design = Design(granite(rows[:, 2]), Alignment(places), good, np.full(len(rows), np.nan))
    logged = Locations.of(
        len(entries),
        spans=np.sort(direction * entries[:, :2]),
        backwards=np.full(len(entries), direction < 0),
    )
    blank = Measurements.exact(np.full((len(entries), 4), np.nan))
    return Forecast(model, design, Entries.of(blank, logged, entries[:, 2]))


def cut(grades, starts):
    """Log rounds as entries that start at these rounds, each with its worst grade."""
    ends = [*starts[1:], len(grades)]
    return [(ROUND * a, ROUND * b, max(grades[a:b])) for a, b in zip(starts, ends, strict=True)]


def by_round(grades):
    return cut(grades, range(len(grades)))


@SEEDED
@given(ROUNDS, STRESSES, STRESSES, st.sampled_from([1, -1]))
def test_the_same_ground_gives_one_plan_however_it_is_logged(model, grades, first, then, direction):
    rows = [(0, 200, first), (200, 1000, then), (1000, 2000, first), (2000, 3000, 65)]
    runs = np.flatnonzero(np.diff(grades, prepend=-1))
    rounds, *others = (
        forecast(model, rows, cut(grades, starts), direction)
        for starts in (range(len(grades)), runs, range(0, len(grades), 50 // ROUND))
    )
    ahead = ~rounds.finished
    for other in others:
        assert other.plans[ahead].tolist() == rounds.plans[ahead].tolist()
        assert other.probabilities[ahead] == pytest.approx(rounds.probabilities[ahead])


@SEEDED
@given(ROUNDS, STRESSES, st.sampled_from([1, -1]), st.sampled_from([0.05, 0.2, 0.6]))
def test_near_a_face_the_plan_is_at_least_the_worst_recent_burst(model, grades, stress, way, risk):
    face = ROUND * len(grades)
    rows = [(0, face + 20, stress), (face + 20, face + 40, 1.5 * stress)]
    plans = forecast(model.at_risk(risk), rows, by_round(grades), way).plans
    assert plans.min() >= grades[-150 // ROUND :].max()


@SEEDED
@given(STRESSES, st.integers(0, 400), st.integers(1, 3))
def test_a_plan_rises_at_once_and_falls_by_a_grade_for_each_200_m(model, stress, before, burst):
    rows = [(0, 6000, stress), (6000, 9000, stress)]
    for quiet in (0, 20, 39, 79, 119):
        grades = [0] * before + [burst] + [0] * quiet
        plans = forecast(model, rows, by_round(grades)).plans
        assert plans.min() >= burst - ROUND * quiet // QUIET


def test_enough_quiet_metres_do_lower_the_plan(model):
    rows = [(0, 5000, 80)]
    plans = [forecast(model, rows, [(0, 5, 3), (5, end, 0)]).plans[0] for end in (200, 3000)]
    assert plans == [3, 0]


@SEEDED
@given(STRESSES, st.floats(1.01, 3), st.integers(10, 3000))
def test_quiet_ground_under_less_stress_never_lowers_a_plan(model, stress, factor, metres):
    rows = [(0, 4000, stress), (4000, 5000, factor * stress)]
    assert forecast(model, rows, [(0, metres, 0)]).plans[1] >= forecast(model, rows).plans[1]


def test_a_quiet_face_does_not_clear_one_that_stopped_at_a_burst(model):
    rows = [(0, 1100, 40), (1100, 3000, 40), (3000, 6000, 40)]
    plans = forecast(model, rows, [(0, 995, 0), (995, 1000, 3), (3500, 6000, 0)]).plans
    assert plans[0] == 3 and plans[2] < 3


def test_a_burst_where_the_table_has_no_ground_still_holds_the_plan_beside_it(model):
    result = forecast(model, [(1000, 1100, 10), (1500, 2000, 10)], [(990, 1000, 3)])
    assert result.plans[0] == 3 > result.plans[1] and result.entry_problems().all()


def test_a_range_that_reaches_the_stress_of_a_burst_nearby_is_held(model):
    rows = {"chainage": ["0-10", "10-900"], "sigma_theta": ["40", "4-40"], "sigma_c": 200}
    answers = answer_frame(model, pd.DataFrame(rows | {"observed": ["strong", None]}))
    assert answers["plan_for"][1] == "strong" and "log holds the plan" in answers["flags"][1]


@pytest.mark.parametrize("every", [16, 33, 100, 400])
def test_the_expected_metres_follow_the_logged_metres(model, every):
    grades = np.where(np.arange(400) % every == 5, 3, 0)
    result = forecast(model, [(0, 5000, 100)], by_round(grades))
    assert result.probabilities[0, 3] > 0.8 * np.mean(result.cases.grades == 3)
    totals = Totals(result)
    logged, low, high = 3000 * np.mean(grades == 3), totals.of().low[3], totals.of().high[3]
    assert low <= logged <= high and totals.expected[0, 3] > logged / 2
    assert totals.expected[0, 3] < logged + 60 and high < logged + 300
    assert totals.draws.sum(axis=(1, 2)) == pytest.approx(3000)
    assert totals.draws.mean(axis=0) == pytest.approx(totals.expected, rel=0.1, abs=5)


@SEEDED
@given(ROUNDS, st.data())
def test_no_row_is_forecast_from_its_own_grade(model, grades, data):
    rows = [(start, start + 35, 60) for start in range(0, 490, 35)]
    entries = np.array(cut(grades, range(0, len(grades), data.draw(st.integers(1, 12)))))
    before, changed = forecast(model, rows, entries), entries.copy()
    for row in np.flatnonzero(before.finished)[-1:]:
        own = (entries[:, 1] > rows[row][0]) & (entries[:, 0] < rows[row][1])
        changed[own, 2] = (entries[own, 2] + 2) % 4
        after = forecast(model, rows, changed)
        assert after.plans[row] == before.plans[row]
        assert after.probabilities[row].tolist() == before.probabilities[row].tolist()


def test_walked_forward_the_plan_covers_the_next_50_m_as_often_as_promised(model):
    scores = forward_scores(model, drives=2, risks=(0.2,)).loc[0.2, "with the log"]
    assert scores["covers"] >= 0.8 and scores["quiet rounds"] > 0.5


def test_a_log_given_to_the_classifier_counts_as_one_in_the_frame(classifier):
    table = pd.DataFrame(granite([40, 40]).values, columns=INPUTS)
    table = table.assign(drive=["Left", "Right"], chainage="0-1000")
    log = pd.DataFrame({"drive": "Left", "chainage": ["0-290", "290-300"]})
    together = pd.concat([table, log.assign(observed=["none", "strong"])], ignore_index=True)
    apart = classifier.learning_from(log, ["none", "strong"]).answer(table)
    pd.testing.assert_frame_equal(apart, classifier.answer(together)[:2], check_dtype=False)
    assert apart["length_ahead"].tolist() == [700, 1000] and set(apart["plan_for"]) == {"strong"}


def test_quiet_rounds_with_no_chainage_or_length_do_not_lower_the_plan(model):
    rows = pd.DataFrame(granite([60] * 41).values, columns=INPUTS)
    rows["observed"] = ["strong"] * 2 + ["none"] * 38 + [None]
    assert answer_frame(model, rows)["plan_for"].iloc[-1] == "strong"
    assert answer_frame(model, rows.assign(length=50))["plan_for"].iloc[-1] != "strong"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"chainage": ["0-500", "400-900", "0-10"]}, "row 2, its span overlaps that of row 1"),
        ({"sigma_c": [150, None, None]}, "row 2, sigma_c: missing"),
        ({"chainage": ["0-500", "500-900", "950-960"]}, "row 3, it lacks inputs"),
        ({"chainage": ["0-500", "500-900", "0-9000000"]}, "may cover 1,000,000 m"),
    ],
)
def test_a_frame_whose_places_are_wrong_is_refused(model, change, message):
    rows = {"sigma_theta": [60, 60, None], "sigma_c": [150, 150, None]}
    rows |= {"chainage": ["0-500", "500-900", "0-10"], "observed": [None, None, "light"]}
    with pytest.raises(UserError, match=message):
        answer_frame(model, pd.DataFrame(rows | change))
