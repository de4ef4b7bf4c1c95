from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from experiments.config.grid import read_grid
from experiments.config.options import default_loader
from experiments.execution.cache import Cache
from rockburst.model.answer import GRADED
from rockburst.schema import PROBABILITIES

SMALL = ["data=simulated", "data.rows=120", "protocol.repeats=1", "protocol.folds=3"]
SEARCH = ["tuning.trials=2", "tuning.folds=2"]
CLASSIC = "rf lightgbm xgboost catboost dt knn svm lr lda mlp gp nb qda gb et".split()  # noqa: SIM905
FUSIONS = [
    *(name for name in default_loader().get_group_options("fusion") if "stack_" not in name),
    *(f"stack_{learner}" for learner in CLASSIC),
]


def options(group):
    return [f"{group}={name}" for name in default_loader().get_group_options(group)]


def evaluation(*arguments, base=SMALL):
    (point,) = read_grid([*base, *arguments]).points
    return point.evaluation()


@pytest.fixture(scope="module")
def run():
    return Cache.open().runner()


@pytest.mark.parametrize(
    "arguments",
    [
        *([f"fusion={fusion}"] for fusion in FUSIONS),
        *([choice, "fusion=greedy", *SEARCH] for choice in options("tuning")),
        *([choice, "fusion=stack_lr"] for choice in options("sampler") + options("features")),
        ["protocol=rock", "fusion=vote_f1"],
        ["learner=ordinal", "fusion=greedy"],
    ],
    ids=" ".join,
)
def test_a_folds_own_grades_cannot_change_its_answers(run, arguments):
    honest = evaluation("learner=[lda,dt,svm]", *arguments)
    (assignment,) = honest.assignments
    held = assignment.folds == 0
    grades = np.where(held, 3 - assignment.rows.grades, assignment.rows.grades)
    regraded = replace(assignment, rows=replace(assignment.rows, grades=grades))
    before, after = (
        run(each).predictions[[*PROBABILITIES, *GRADED]]
        for each in (honest, replace(honest, assignments=[regraded]))
    )
    pd.testing.assert_frame_equal(before[held], after[held])
    assert not before[~held].equals(after[~held])


def test_synthetic_rows_are_never_scored(run):
    predictions = run(evaluation("learner=lda", "sampler=smote")).predictions
    assert len(predictions) == 120 and predictions["real"].all()


def test_five_folds_need_sixteen_fits_of_a_member_whatever_the_fusion():
    keys = {
        fit.key
        for fusion in FUSIONS
        for fit in evaluation("learner=[lda,dt]", f"fusion={fusion}", "protocol.folds=5").fits()
    }
    assert len(keys) == 2 * 16


def test_a_pool_with_no_fusion_keeps_one_member(run):
    result = run(evaluation("learner=[lda,dt,svm]"))
    assert sorted(result.weights.values()) == [0, 0, 1]
    assert sum(result.used) == 1


def test_the_forest_scores_far_less_at_a_new_site_than_the_papers_way(published, run):
    def accuracy(*arguments):
        return run(evaluation("data=published", *arguments, base=[])).metrics["accuracy"]

    assert 0.50 < accuracy("protocol=site") < 0.58
    assert accuracy("protocol=paper", "sampler=smote") > 0.70
