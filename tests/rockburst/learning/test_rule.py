import numpy as np
import pytest

from rockburst.cases.rows import Rows
from rockburst.errors import Inapplicable
from rockburst.estimator.recipes import learners
from rockburst.learning.classifier import fit_classifier
from rockburst.learning.member import fit_member
from rockburst.learning.recipe import MemberRecipe
from rockburst.task.loading import shipped_task

TASK = shipped_task()
# Three light bursts, all with a Wet of 4, which the rule calls moderate.
ROWS = Rows(np.array([[50.0, 100, 5, 4]] * 3), np.ones(3, int), np.arange(3))
CASES = np.array([[10.0, 100, 2, 1], [25, 100, 3, 5], [50, 100, 5, 2], [70, 100, 10, 3.5]])


def fitted(name, features=TASK.feature_names):
    return fit_member(TASK, MemberRecipe(*learners(name), features), ROWS)[0]


@pytest.mark.parametrize("features", [TASK.feature_names, ("wet", "sigma_c")])
def test_a_band_forecasts_its_training_grades_and_an_empty_one_the_criterions(features):
    expected = [[1, 0, 0, 0], [0, 0, 0, 1], [0, 1, 0, 0], [0, 0.75, 0.25, 0]]
    assert fitted("energy_index", features).predict_proba(CASES).tolist() == expected


def test_a_rule_needs_its_quantity():
    with pytest.raises(Inapplicable, match="needs wet"):
        fitted("energy_index", ("sigma_c",))
    with pytest.raises(Inapplicable, match="meta-model"):
        fit_classifier(*learners("wang"), ROWS, 4, seed=0)
