import numpy as np
import pandas as pd
import pytest

from experiments.selection.eligibility import objection
from experiments.tracking.contents import best_risk
from rockburst.learning.scores import plan_scores
from rockburst.task.shipped import shipped

DEFAULT = shipped("promotion", "default")
SOUND = {
    "rps": 0.12,
    "frequency_rps": 0.18,
    "plan_covers": 0.8,
    "plan_skill": 0.4,
    "reversal": 0.3,
}


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"rps": 0.18}, "no better than"),
        ({"plan_covers": 0.69}, "plan_covers is 0.690, below"),
        ({"plan_covers": np.nan}, "plan_covers is nan"),
        ({"reversal": 0.31}, "reversal is 0.310, above"),
    ],
)
def test_each_condition_gives_its_reason(change, words):
    assert objection(SOUND, DEFAULT) is None
    assert words in objection(SOUND | change, DEFAULT)


@pytest.mark.parametrize("grades", [2, 4, 10])
def test_a_plan_that_is_always_the_worst_or_the_mildest_grade_is_kept_out_of_any_task(grades):
    names, truth = [f"g{n}" for n in range(grades)], np.arange(100) % grades
    assert objection(SOUND | plan_scores(truth, truth, names), DEFAULT) is None
    always = plan_scores(truth, np.full(100, grades - 1), names)
    assert "plan_skill is 0.000" in objection(SOUND | always, DEFAULT)
    mostly_mild = np.where(np.arange(100) < 93, 0, truth)
    silent = plan_scores(mostly_mild, np.zeros(100, int), names)
    assert "plan_skill is 0.000" in objection(SOUND | silent, DEFAULT)


def test_a_missing_metric_counts_against_a_run_unless_it_is_chosen_by_hand():
    earlier = {"rps": 0.12, "frequency_rps": 0.18}
    assert "no metric plan_covers" in objection(earlier, DEFAULT)
    assert objection(earlier, DEFAULT, strict=False) is None


def warnings(base_rate, hit_rate, false_alarm_rate):
    """The scores of a plan of two grades on 1,000 cases."""
    worse = round(1000 * base_rate)
    truth = np.repeat([1, 0], [worse, 1000 - worse])
    hits = np.arange(worse) < hit_rate * worse
    false_alarms = np.arange(1000 - worse) < false_alarm_rate * (1000 - worse)
    plan = np.concat([hits, false_alarms]).astype(int)
    rates = {"hit_rate": hit_rate, "false_alarm_rate": false_alarm_rate}
    return SOUND | plan_scores(truth, plan, ["no", "yes"]) | rates


@pytest.mark.parametrize("base_rate", [0.02, 0.07, 0.3, 0.6, 0.9])
def test_the_same_hits_and_false_alarms_are_judged_alike_however_rare_the_worse_grade(base_rate):
    assert objection(warnings(base_rate, 0.8, 0.5), DEFAULT) is None
    for useless in (0, 0.5, 1):  # silence, a coin, and a warning for every case
        assert objection(warnings(base_rate, useless, useless), DEFAULT)


@pytest.mark.parametrize(
    ("chances", "advice"),
    [
        ((0.03, 0.08), "With caution.risk=0.05 its plan_skill would be 1.00"),  # silent at 0.2
        ((0.35, 0.45), "With caution.risk=0.4 its plan_skill would be 1.00"),  # always warning
        ((0.066, 0.067), "No usual risk does well enough"),
    ],
)
def test_a_plan_that_never_varies_is_told_which_risk_would_allow_it(chances, advice):
    truth = np.repeat([0, 1], [930, 70])
    predictions = pd.DataFrame({"truth": truth, "alarm_chance": np.take(chances, truth)})
    warns = float(chances[0] > 0.2)
    assert advice in objection(warnings(0.07, warns, warns) | best_risk(predictions), DEFAULT)
