from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from experiments.compute.cache import Cache
from experiments.config.grid import read_grid
from rockburst.evaluation.fits import Fit
from rockburst.model.answer import GRADED
from tests.options import choices

SMALL = ["data=simulated", "data.rows=120", "protocol.repeats=1", "protocol.folds=3"]
META_MODELS = ("lightgbm", "dt", "knn", "svm", "lr", "lda", "gp", "nb", "qda", "ordinal_logit")
FUSIONS = [
    *(name for name in choices("fusion") if "stack_" not in name),
    *(f"stack_{learner}" for learner in META_MODELS),
]
A_FUNCTION = ("tuning=tpe", "tuning.search._target_=scipy.optimize.differential_evolution")


def options(group):
    return [f"{group}={name}" for name in choices(group)]


def evaluation(*arguments, base=SMALL):
    (point,) = read_grid([*base, *arguments]).points
    return point.evaluation()


@pytest.fixture(scope="module")
def compute():
    return Cache.open().computer()


@pytest.mark.parametrize(
    "arguments",
    [
        *([f"fusion={fusion}"] for fusion in FUSIONS),
        *([choice, "fusion=greedy"] for choice in options("tuning") if "paper" in choice),
        ["tuning=random", "tuning.trials=3", "fusion=greedy"],
        ["tuning=tpe", "tuning.trials=2", "tuning.folds=2", "fusion=greedy"],
        *([choice, "fusion=stack_lr"] for choice in options("sampler") + options("features")),
        ["tuning=genetic", "tuning.trials=3", "tuning.search.population_size=2", "learner=lda"],
        [*A_FUNCTION, "tuning.trials=3", "learner=lda", "preprocess=[outliers,select,log,pca]"],
        *([choice, "sampler=smote", "learner=[lda,dt]"] for choice in options("preprocess")),
        ["protocol=rock", "fusion=vote_f1"],
        ["learner=ordinal", "fusion=greedy"],
    ],
    ids=" ".join,
)
def test_no_answer_depends_on_the_grades_or_other_inputs_of_its_own_fold(compute, arguments):
    honest = evaluation("learner=[lda,dt,svm]", *arguments)
    (split,) = honest.splits
    rows, held = split.rows, split.folds == 0
    watched = held & (np.arange(len(held)) % 2 == 0)
    inputs = rows.inputs.copy()
    inputs[::7, 2] = np.nan  # so that imputing is tested too
    changed = np.where((held & ~watched)[:, None], inputs * [3, 2, 0.5, 4], inputs)
    versions = (
        replace(rows, inputs=inputs),
        replace(rows, inputs=changed, grades=np.where(held, 3 - rows.grades, rows.grades)),
    )
    before, after = (
        compute(replace(honest, splits=[replace(split, rows=each)])).predictions
        for each in versions
    )
    answers = [*split.task.probability_names, *GRADED]
    pd.testing.assert_frame_equal(before[watched][answers], after[watched][answers], atol=1e-12)
    assert not before[~held][answers].equals(after[~held][answers])


@pytest.mark.parametrize(
    "arguments",
    [
        ["learner=knn", "learner.knn.params.n_neighbors=1"],
        ["learner=nb", "sampler=random_under"],
        ["learner=[lda,dt,knn]", "fusion=vote_majority"],
        ["learner=[lda,dt]", "fusion=stack_dt", "tuning=paper_shallow"],
    ],
    ids=" ".join,
)
@pytest.mark.parametrize("risk", [0.1, 0.2])
def test_a_model_that_is_too_sure_still_keeps_the_plans_promise(compute, arguments, risk):
    table = compute(
        evaluation(
            *arguments, "data.rows=1500", f"caution.risk={risk}", base=SMALL[:1] + SMALL[2:3]
        )
    ).predictions
    exceeded = (table["truth"] > table["plan_for"]).groupby(table["plan_for"])
    assert (exceeded.mean() <= risk + 2 * np.sqrt(risk * (1 - risk) / exceeded.size())).all()
    assert table["plan_for"].lt(3).mean() > 0.3  # and not by always planning for the worst
    assert table["truth"].between(table["grade_low"], table["grade_high"]).mean() > 0.87


def test_importance_is_what_a_feature_is_worth_on_held_out_sites(compute):
    importances = compute(
        evaluation("learner=rf", "features=raw", "data.rows=400", base=SMALL[:1] + SMALL[2:])
    ).importances
    assert min(importances["sigma_theta"], importances["wet"]) > 0.02 > importances["sigma_t"]


def test_the_searches_of_all_test_folds_share_their_fits():
    made = {}

    def counting(job):
        if job.key not in made:
            made[job.key] = job, job(counting)
        return made[job.key][1]

    result = counting(evaluation("learner=dt", "tuning=random", base=SMALL[:3]))
    fits = sum(isinstance(job, Fit) and not job.search for job, _ in made.values())
    assert len(result.trials) == 20 and fits < 20 * 4 * 6 / 3


def test_synthetic_rows_are_never_scored(compute):
    predictions = compute(evaluation("learner=lda", "sampler=smote")).predictions
    assert len(predictions) == 120 and predictions["real"].all()


def test_five_folds_need_sixteen_fits_of_a_member_whatever_the_fusion():
    points = read_grid([*SMALL[:3], "learner=[lda,dt]", f"fusion={','.join(FUSIONS)}"]).points
    keys = {fit.key for point in points for fit in point.evaluation().fits()}
    assert len(keys) == 2 * 16


def test_a_pool_with_no_fusion_keeps_one_member(compute):
    result = compute(evaluation("learner=[lda,dt,svm]"))
    assert sorted(result.weights.values()) == [0, 0, 1]
    assert sum(result.used) == 1


def test_the_forest_scores_far_less_at_a_new_site_than_the_papers_way(published, compute):
    def accuracy(*arguments):
        return compute(evaluation("data=published", *arguments, base=[])).metrics["accuracy"]

    assert 0.48 < accuracy("protocol=site") < 0.58
    assert accuracy("protocol=paper", "sampler=smote") > 0.70
