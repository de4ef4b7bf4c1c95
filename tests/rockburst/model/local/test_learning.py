"""A model that learns a site. All the cases are simulated."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from rockburst import RockburstClassifier
from rockburst.cases.simulated import simulated_rows
from rockburst.errors import UserError
from rockburst.model.fitted import MAX_LOGGED
from rockburst.model.held_out import HeldOut
from rockburst.model.local.summary import summarise
from rockburst.site.frames import answer_frame
from rockburst.task.measurements import Measurements

INPUTS = ["sigma_theta", "sigma_c", "sigma_t", "wet"]
CASES = simulated_rows(300, seed=0)


def fitted(learner, cases=CASES):
    classifier = RockburstClassifier(learner, "none", folds=3)
    return classifier.fit(cases[INPUTS], cases["grade"], cases["site"]).model_


@pytest.fixture(scope="module")
def model():
    return fitted("ordinal_logit")


def stretches(count, seed):
    return Measurements.exact(simulated_rows(count, seed)[INPUTS].to_numpy(copy=True))


def shifted(model, rows, shift):
    """The model's chances of exceeding each grade, with this added to their log-odds."""
    at_most = model.probabilities(rows).cumsum(axis=1)[:, :-1]
    return 1 - at_most / (at_most + (1 - at_most) * np.exp(shift))


def site(model, count, shift, seed=1):
    rows, rng = stretches(count, seed), np.random.default_rng(seed)
    return rows, np.sum(rng.random((count, 1)) < shifted(model, rows, shift), axis=1)


def mean_grade(model, rows):
    return model.probabilities(rows) @ np.arange(len(model.task.grades))


AHEAD = stretches(200, seed=99)


def test_with_no_graded_stretch_the_answer_is_unchanged(model):
    index = pd.RangeIndex(len(AHEAD))
    for rows, grades in ((AHEAD[:0], []), (AHEAD[:2], [np.nan, np.nan])):
        given = model.learning_from(rows, grades).describe(AHEAD, index)
        pd.testing.assert_frame_equal(given, model.describe(AHEAD, index), check_exact=True)


@pytest.mark.parametrize(("shift", "verdict"), [(2, "harder"), (-2, "milder"), (0, "unclear")])
def test_a_few_stretches_move_it_a_little_and_many_recover_a_known_shift(model, shift, verdict):
    (rows, grades), before = site(model, 150, shift), mean_grade(model, AHEAD).mean()
    true = shifted(model, AHEAD, shift).sum(axis=1).mean() - before
    one, learned = model.learning_from(rows[:1], grades[:1]), model.learning_from(rows, grades)
    assert abs(mean_grade(one, AHEAD).mean() - before) < 0.25
    assert mean_grade(learned, AHEAD).mean() - before == pytest.approx(true, abs=0.15)
    summary = summarise(learned)
    assert summary.verdict == verdict and summary.shift == pytest.approx(true, abs=0.15)


def test_it_follows_a_site_that_bursts_by_a_rule_of_its_own_and_the_range_narrows(model):
    def rule(rows):
        return np.digitize(rows.values[:, 0] / rows.values[:, 1], [0.2, 0.3, 0.55])

    learned = model.learning_from(log := stretches(150, seed=1), rule(log))
    before, after = (
        each.answer(AHEAD).scores(rule(AHEAD), model.task) for each in (model, learned)
    )
    assert after["accuracy"] > before["accuracy"] + 0.25 and after["range_coverage"] > 0.9
    assert after["range_width"] < before["range_width"] - 0.3


@pytest.mark.parametrize("learner", ["ordinal_logit", "dt"])
@pytest.mark.parametrize("count", [3, 30])
def test_the_plan_and_the_range_keep_their_promises_at_sites_of_any_severity(model, learner, count):
    learning, scores = fitted(learner), []
    for seed, shift in enumerate(np.linspace(-1.5, 1.5, 20)):
        rows, grades = site(model, count + 50, shift, seed)
        order = np.random.default_rng(seed).permutation(len(grades))
        learned = learning.learning_from(rows[order[:count]], grades[order[:count]])
        scores.append(learned.answer(rows[order[count:]]).scores(grades[order[count:]], model.task))
    means = pd.DataFrame(scores).mean()
    assert means["plan_covers"] >= 0.8 and means["range_coverage"] >= 0.86


def never_falls(model, rows):
    """For each step of 12 series of rows, whether no chance of exceeding a grade falls."""
    at_most = model.probabilities(Measurements.exact(rows)).cumsum(axis=1).reshape(12, -1, 4)
    return (np.diff(at_most, axis=1) <= 1e-12).all(axis=2)


@pytest.mark.parametrize("learner", ["ordinal_logit", "monotone_forest", "russenes"])
def test_more_load_never_lowers_a_forecast_whatever_the_log(learner):
    model, rng = fitted(learner), np.random.default_rng(0)
    log = stretches(60, seed=2)
    contrary = 3 - model.answer(log).grade
    for grades in (contrary, rng.integers(4, size=60), np.zeros(60), 3 - contrary):
        learned = model.learning_from(log, grades)
        for column, blank in ((0, []), (3, []), (0, [2]), (3, [2]), (0, [2, 3])):
            rows = np.repeat(log.values[:12], 15, axis=0)
            rows[:, column] *= np.tile(np.geomspace(0.1, 10, 15), 12)
            rows[:, blank] = np.nan
            # The model itself may dip a little where it fills a gap from the load.
            held = never_falls(model, rows)
            assert held.all() or (blank and held.any())
            assert never_falls(learned, rows)[held].all()


def test_quiet_ground_under_a_light_load_does_not_make_a_heavy_load_safe(model):
    def rock(stresses):
        return Measurements.exact(np.array([[stress, 120, 7, 4.5] for stress in stresses]))

    learned = model.learning_from(rock(np.linspace(25, 35, 100)), np.zeros(100))
    ahead = rock(np.geomspace(30, 130, 50))
    plans = learned.answer(ahead).plan_for
    assert plans[0] == 0 and (np.diff(plans) >= 0).all()
    beyond = ahead.values[:, 0] > 35
    assert (plans[beyond] >= model.answer(ahead).plan_for[beyond]).all()
    assert plans[-1] == model.answer(ahead).plan_for[-1] == 3


def test_a_log_of_the_worst_grade_alone_lowers_no_plan_and_hardly_favours_the_mildest(model):
    learned = model.learning_from(stretches(20, seed=1), [3] * 20)
    assert (learned.probabilities(AHEAD)[:, 0] < model.probabilities(AHEAD)[:, 0] + 0.02).all()
    assert (learned.answer(AHEAD).plan_for >= model.answer(AHEAD).plan_for).all()


def test_one_missed_burst_does_not_swing_the_forecast_and_is_named(model):
    rows, grades = site(model, 30, 0)
    wrong, hardest = grades.copy(), mean_grade(model, rows).argmax()
    wrong[hardest] = 0
    right, misled = (model.learning_from(rows, each) for each in (grades, wrong))
    assert np.abs(mean_grade(right, AHEAD) - mean_grade(misled, AHEAD)).max() < 0.2
    assert hardest in summarise(misled).doubted


def test_a_burst_is_never_doubted_however_unlikely_it_was(model):
    rows, grades = site(model, 30, 0)
    mildest = mean_grade(model, rows).argmin()
    grades[mildest] = 3
    assert mildest not in summarise(model.learning_from(rows, grades)).doubted


def test_rows_that_lack_inputs_or_have_ranges_count(model):
    rows, grades = site(model, 40, 2.5)
    lacking = Measurements.exact(np.where([0, 0, 1, 1], np.nan, rows.values))
    for log in (lacking, replace(rows, half_ranges=rows.values / 10)):
        learned = model.learning_from(log, grades)
        assert np.mean(mean_grade(learned, AHEAD) - mean_grade(model, AHEAD)) > 0.25
    answer = learned.answer(lacking)
    assert (answer.grade_low < answer.grade_high).all()


def test_neither_the_order_of_the_log_nor_the_other_rows_change_an_answer(model):
    rows, grades = site(model, 80, 1)
    learned, backwards = (model.learning_from(rows[::s], grades[::s]) for s in (1, -1))
    assert np.allclose(learned.probabilities(AHEAD), backwards.probabilities(AHEAD), atol=1e-4)
    assert np.allclose(learned.probabilities(AHEAD[7:8]), learned.probabilities(AHEAD)[7])


@pytest.mark.parametrize("row", [0, 5, 112])
def test_a_stretchs_grade_reaches_only_the_forecasts_after_it(model, row):
    rows, grades = site(model, row + 20, 0)
    table = pd.DataFrame(rows.values, columns=INPUTS)
    changed = np.where(np.arange(len(grades)) == row, (grades + 2) % 4, grades)
    names = np.array(model.task.grade_names)
    before, after = (
        answer_frame(model, table.assign(observed=names[g])) for g in (grades, changed)
    )
    pd.testing.assert_frame_equal(before[: row + 1], after[: row + 1], check_exact=True)
    assert not before[row + 1 :].equals(after[row + 1 :])
    assert before["p_none"][0] == pytest.approx(model.predict(table)["p_none"][0], abs=1e-12)


def test_a_column_of_grades_teaches_only_if_it_is_called_observed(model):
    pd.testing.assert_frame_equal(
        answer_frame(model, CASES[:20]), model.predict(CASES[INPUTS][:20])
    )


def test_the_strength_follows_how_much_the_training_sites_differ(model):
    rows, rng = Measurements.exact(CASES[INPUTS].to_numpy()), np.random.default_rng(0)
    severity = rng.normal(size=len(CASES))[pd.factorize(CASES["site"])[0], None]
    strengths = []
    for spread in (0, 2.5):
        above = shifted(model, rows, spread * severity)
        cases = CASES.assign(grade=np.sum(rng.random((len(CASES), 1)) < above, axis=1))
        strengths.append(fitted("ordinal_logit", cases).learning.strength)
    assert strengths[0] <= 1 < strengths[1]
    nothing = HeldOut(model.held_out.rows[np.zeros(0, int)], np.zeros((0, 4)))
    assert replace(model, held_out=nothing).learning.strength == 1


def test_it_learns_any_task_such_as_one_with_two_grades_and_a_category():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"tilt": rng.normal(size=200), "rock": rng.choice(["a", "b", "c"], 200)})
    grades = (table["tilt"] + rng.normal(size=200) > 0).astype(int)
    model = RockburstClassifier("lr", "none", folds=3).fit(table, grades).model_
    log = Measurements.exact(model.task.encode(table[:60]))
    learned = model.learning_from(log, table["rock"][:60] == "b")
    ahead = learned.probabilities(Measurements.exact(model.task.encode(table[60:])))
    assert np.mean(ahead.argmax(axis=1) == (table["rock"][60:] == "b")) > 0.9
    assert len(summarise(learned).grades) == 60


@pytest.mark.parametrize(
    ("count", "grades", "message"),
    [
        (2, [1], "2 stretches, but 1 grades"),
        (2, [1, 4], "from 0 to 3"),
        (2, [1, 1.5], "from 0 to 3"),
        (MAX_LOGGED + 1, [1] * (MAX_LOGGED + 1), "may have 5,000"),
    ],
)
def test_a_log_that_cannot_be_learned_from_is_refused(model, count, grades, message):
    with pytest.raises(UserError, match=message):
        model.learning_from(AHEAD[[0] * count], grades)
