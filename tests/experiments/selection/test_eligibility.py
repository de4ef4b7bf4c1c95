import numpy as np
import pytest

from experiments.selection.eligibility import best_eligible, objection
from rockburst.learning.scores import plan_scores
from rockburst.task.shipped import shipped

DEFAULT = shipped("promotion", "default")
SOUND = {
    "rps": 0.12,
    "frequency_rps": 0.18,
    "plan_covers": 0.8,
    "plan_excess": 0.4,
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
def test_a_plan_that_is_always_the_worst_grade_is_kept_out_of_any_task(grades):
    names, truth = [f"g{n}" for n in range(grades)], np.arange(100) % grades
    assert objection(SOUND | plan_scores(truth, truth, names), DEFAULT) is None
    always = plan_scores(truth, np.full(100, grades - 1), names)
    assert "plan_excess is 1.000" in objection(SOUND | always, DEFAULT)


def test_a_missing_metric_counts_against_a_run_unless_it_is_chosen_by_hand():
    earlier = {"rps": 0.12, "frequency_rps": 0.18}
    assert "no metric plan_covers" in objection(earlier, DEFAULT)
    assert objection(earlier, DEFAULT, strict=False) is None


def test_the_best_eligible_run_has_the_lowest_rps_and_then_the_most_caution():
    runs = {
        "unsafe": SOUND | {"rps": 0.1, "plan_covers": 0.5},
        "loose": SOUND,
        "cautious": SOUND | {"plan_covers": 0.9},
        "worse": SOUND | {"rps": 0.13, "plan_covers": 1},
    }
    assert best_eligible(runs, DEFAULT) == "cautious"
    assert best_eligible({"unsafe": runs["unsafe"]}, DEFAULT) is None
