import re

import pytest

from experiments.config.classes import check_classes
from rockburst.errors import UserError


def test_every_shipped_learner_sampler_and_fusion_passes(points):
    tunings = ("tuning=none,paper_shallow,paper_ensembles,tpe", "tuning.space=null,ensembles")
    check_classes(points("learner=[all12,shallow11,ordinal,russenes]", *tunings))
    check_classes(points("sampler=glob(*)", "fusion=glob(*,exclude=stack_*)"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("learner=catboost +learner.catboost.params.dept=3", "Did you mean depth?"),
        ("learner=xgboost +learner.xgboost.params.scale_pos_weight=2", "more than two grades"),
        ("learner=lightgbm +learner.lightgbm.params.leafs=3", "has no parameter leafs"),
        ("learner=lightgbm +learner.lightgbm.params.feature_fraction=0.5", "only colsample_bytree"),
        ("learner=mlp +learner.mlp.params.momentum=0.5", "unless solver is sgd"),
        ("learner=lr learner.lr.params.C=-1", "'C' parameter"),
        ("learner=knn +learner.knn.site_weights=true", "`sample_weight`"),
        ("learner=knn learner.knn.balanced=true", "balanced needs a class whose `fit` takes"),
        ("learner=russenes +learner.russenes.balanced=true", "balanced needs a class"),
        ("learner=svm +learner.svm.params.degree=2", "ignores degree unless kernel is poly"),
        ("learner=svm +learner.svm.params.break_ties=true", "break_ties must be False"),
        ("learner=knn +learner.knn.seed_param=random_state", "has no parameter random_state"),
        ("learner=nb tuning=tpe +learner.nb.space.depth=[1,2]", "has no parameter depth"),
        ("learner=nb learner.nb._target_=absent.Class", "absent"),
        ("sampler=smote +sampler.sampling_strategy=minorty", "Got 'minorty'"),
        ("sampler=random_over +sampler.k_neighbors=3", "has no parameter k_neighbors"),
        ("protocol=paper sampler=smote +sampler.neighbours=3", "has no parameter neighbours"),
        ("fusion=vote_equal +fusion.steps=3", "has no parameter steps"),
        ("fusion=vote_f1 fusion.score=f2", "fusion.score must be"),
        ("fusion=stack_lr +fusion.meta_params.depth=2", "has no parameter depth"),
    ],
)
def test_a_parameter_that_would_fail_or_be_ignored_is_refused(points, arguments, message):
    with pytest.raises(UserError, match=re.escape(message)):
        check_classes(points(*arguments.split()))


def test_lightgbm_takes_subsample_with_a_frequency_and_its_own_parameters(points):
    params = "+learner.lightgbm.params={subsample_freq:1,max_bin:31}"
    space = "+learner.lightgbm.space.subsample={low:0.5,high:1.0}"
    (point,) = points("learner=lightgbm", "tuning=tpe", params, space)
    check_classes([point])
    assert point.params["lightgbm.max_bin"] == "31"
