"""Weights and parameters as a researcher sets them: on the command line, on simulated cases."""

import inspect
import re
from dataclasses import replace

import numpy as np
import pytest
from sklearn.svm import SVC

from experiments.config.classes import check_classes
from experiments.config.grid import read_grid
from rockburst.cases.rows import Rows
from rockburst.errors import UserError
from rockburst.learning.kernels import CalibratedSVC
from rockburst.learning.member import fit_member
from rockburst.learning.weights import case_weights, weights_keyword
from rockburst.task.loading import shipped_task

PIPELINE = """
pcasvm:
  _target_: sklearn.pipeline.Pipeline
  scale: true
  fixed:
    steps:
      - [pca, {_target_: sklearn.decomposition.PCA}]
      - [clf, {_target_: rockburst.learning.kernels.CalibratedSVC}]
  params: {pca__n_components: 3}
  space:
    clf__C: {low: 0.1, high: 10.0, log: true}
"""


def point_of(*arguments):
    (point,) = read_grid(["data=simulated", "data.rows=160", *arguments]).points
    check_classes([point])
    return point


EVERY = point_of("learner=[all12,shallow11,ordinal]")
ROWS = EVERY.evaluation().splits[0].rows
WEIGHABLE = [m.learner.name for m in EVERY.recipe.members if weights_keyword(m.learner.build())]


def fitted(point, rows=ROWS):
    return fit_member(shipped_task(), point.recipe.members[0], rows)[0]


@pytest.fixture
def pipeline(tmp_path):
    (tmp_path / "learner").mkdir()
    (tmp_path / "learner" / "pcasvm.yaml").write_text(PIPELINE)
    return "--config-dir", str(tmp_path), "learner=pcasvm"


@pytest.mark.parametrize("by_site", [False, True])
def test_balanced_grades_have_equal_weight_whatever_their_sites(by_site):
    weights = case_weights(ROWS, by_site=by_site, balanced=True)
    assert np.bincount(ROWS.grades, weights) == pytest.approx([len(ROWS) / 4] * 4)


def test_the_rows_own_weights_reach_the_learner_or_are_refused():
    rows = replace(ROWS, weights=np.where(ROWS.grades == 3, 5.0, 1.0))
    totals = np.bincount(rows.grades, rows.weights)
    assert fitted(point_of("learner=nb"), rows).classifier.estimator.class_count_ == pytest.approx(
        totals
    )
    with pytest.raises(UserError, match="knn takes no sample_weight"):
        fitted(point_of("learner=knn"), rows)


def assert_balancing_favours_the_rare_grade(name, *arguments):
    rng = np.random.default_rng(0)
    rare = Rows(ROWS.inputs, (rng.random(len(ROWS)) < 0.15) * 3, ROWS.groups)
    unseen = ROWS.inputs * rng.lognormal(sigma=0.3, size=ROWS.inputs.shape)
    plain, balanced = (
        fitted(point_of(*arguments, f"learner.{name}.balanced={value}"), rare).predict_proba(unseen)
        for value in ("false", "true")
    )
    assert balanced[:, 3].mean() > plain[:, 3].mean() + 0.03


@pytest.mark.parametrize("name", WEIGHABLE)
def test_balancing_favours_the_rare_grade(name):
    assert_balancing_favours_the_rare_grade(name, f"learner={name}")


def test_a_pipeline_gives_the_weights_to_its_last_step(pipeline):
    assert_balancing_favours_the_rare_grade("pcasvm", *pipeline)


def test_the_svm_takes_every_parameter_of_svc():
    assert inspect.signature(SVC).parameters.keys() <= CalibratedSVC().get_params().keys()


@pytest.mark.parametrize(
    "params", ["{kernel:linear}", "{kernel:poly,degree:2,coef0:1}", "{class_weight:balanced}"]
)
def test_the_svms_parameters_have_an_effect(params):
    usual = fitted(point_of("learner=svm"))
    changed = fitted(point_of("learner=svm", f"+learner.svm.params={params}"))
    assert (
        np.abs(changed.predict_proba(ROWS.inputs) - usual.predict_proba(ROWS.inputs)).max() > 0.02
    )


def test_a_parameter_of_a_pipelines_step_can_be_set(pipeline):
    steps = fitted(point_of(*pipeline, "+learner.pcasvm.params.clf__C=7")).classifier.estimator
    assert (steps["pca"].n_components_, steps["clf"].C) == (3, 7)


def test_a_parameter_of_a_pipelines_step_can_be_searched(pipeline, workspace):
    no_promotion = "+promotion.at_least.accuracy=1.1"
    sweep = workspace.sweep(*pipeline, "tuning=tpe", "tuning.trials=3", "workers=1", no_promotion)
    (run,) = sweep.runs
    params = workspace.store.client.get_run(run).data.params
    (chosen,) = [
        value
        for name, value in params.items()
        if name.endswith("pcasvm.clf__C") and "space" not in name
    ]
    assert 0.1 <= float(chosen) <= 10


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("svc__C=2", "Pipeline has no step svc"),
        ("clf__c=2", "Invalid parameter 'c'"),
        ("clf__degree=2", "SVC ignores degree unless kernel is poly"),
    ],
)
def test_a_wrong_parameter_of_a_step_is_refused(pipeline, setting, message):
    with pytest.raises(UserError, match=re.escape(message)):
        point_of(*pipeline, f"+learner.pcasvm.params.{setting}")
