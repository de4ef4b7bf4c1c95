import numpy as np
import pytest
from sklearn import metrics

from rockburst.learning.scores import forecast_scores, plan_scores, range_scores, rps

NAMES = ("none", "light", "moderate", "strong")


@pytest.mark.parametrize("seed", range(10))
def test_scores_equal_scikit_learns_even_with_a_grade_absent(seed):
    rng = np.random.default_rng(seed)
    truth = rng.choice(rng.permutation(4)[: 3 + seed % 2], 60)
    probabilities = rng.dirichlet(np.ones(4), 20)[rng.integers(20, size=60)]  # with ties
    grade, labels = probabilities.argmax(axis=1), [0, 1, 2, 3]
    weighted = metrics.precision_recall_fscore_support(
        truth, grade, average="weighted", zero_division=0
    )
    areas = {
        f"{NAMES[level]}_auc": metrics.roc_auc_score(truth == level, probabilities[:, level])
        for level in set(truth)
    }
    expected = dict(
        zip(("precision", "recall", "f1"), weighted[:3], strict=True),
        accuracy=metrics.accuracy_score(truth, grade),
        macro_f1=metrics.f1_score(truth, grade, average="macro"),
        auc=np.mean(list(areas.values())),
        **areas,
        kappa=metrics.cohen_kappa_score(truth, grade),
        qwk=metrics.cohen_kappa_score(truth, grade, labels=labels, weights="quadratic"),
        log_loss=metrics.log_loss(truth, probabilities, labels=labels),
        under_by_two=np.mean(truth - grade >= 2),
        over_by_two=np.mean(grade - truth >= 2),
    )
    scores = forecast_scores(truth, probabilities, NAMES)
    assert {name: scores[name] for name in expected} == pytest.approx(expected)


def test_rps_counts_how_far_a_forecast_is_out():
    assert rps(np.zeros(4, int), np.eye(4)) == pytest.approx([0, 1 / 3, 2 / 3, 1])


def test_caution_is_scored_on_the_plan_and_the_range():
    truth, plan, low, high = np.array([[3, 3, 0, 1], [3, 1, 2, 1], [2, 0, 0, 1], [3, 2, 2, 1]])
    assert plan_scores(truth, plan, NAMES) | range_scores(truth, low, high) == {
        "plan_covers": 0.75,
        "plan_excess": 0.4,
        "plan_skill": pytest.approx(1 - 2 / 5 - 2 / 7),
        "plan_strong_share": 0.25,
        "plan_strong_recall": 0.5,
        "plan_under_by_two": 0.25,
        "plan_over_by_two": 0.25,
        "range_coverage": 0.75,
        "range_width": 2.25,
    }


@pytest.mark.parametrize("seed", range(5))
def test_the_scores_of_warnings_equal_scikit_learns(seed):
    rng = np.random.default_rng(seed)
    truth, chance = (rng.random(80) < 0.2).astype(int), rng.random(80).round(1)  # with ties
    plan = (chance > 0.6).astype(int)
    scores = forecast_scores(truth, np.column_stack([1 - chance, chance]), "01")
    scores |= plan_scores(truth, plan, "01")
    quiet, false_alarms, misses, hits = metrics.confusion_matrix(truth, plan).ravel()
    expected = {
        "hits": hits,
        "misses": misses,
        "false_alarms": false_alarms,
        "hit_rate": metrics.recall_score(truth, plan),
        "false_alarm_rate": false_alarms / (false_alarms + quiet),
        "alarm_precision": metrics.precision_score(truth, plan),
        "average_precision": metrics.average_precision_score(truth, chance),
        "plan_skill": metrics.balanced_accuracy_score(truth, plan, adjusted=True),
    }
    assert {name: scores[name] for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize("plan", [0, 1])
@pytest.mark.parametrize("bursts", [3, 50, 97])
def test_neither_silence_nor_a_standing_alarm_has_skill_at_any_base_rate(plan, bursts):
    truth = (np.arange(100) < bursts).astype(int)
    assert plan_scores(truth, np.full(100, plan), "01")["plan_skill"] == 0
