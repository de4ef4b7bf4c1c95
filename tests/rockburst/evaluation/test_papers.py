import numpy as np
import pytest
from imblearn.over_sampling import SMOTE
from sklearn.preprocessing import FunctionTransformer, MinMaxScaler

from rockburst.evaluation.papers import resampled, split
from rockburst.learning.recipe import Component, Protocol


@pytest.mark.parametrize("normalise", [False, True])
def test_the_papers_rows_are_those_of_a_plain_script(simulated, normalise):
    scaler = MinMaxScaler() if normalise else FunctionTransformer()
    inputs = scaler.fit_transform(simulated.task.encode(simulated.rows))
    expected, grades = SMOTE(random_state=3).fit_resample(inputs, simulated.rows["grade"])
    protocol = Protocol("paper", normalise=normalise)
    rows, _, _ = resampled(simulated, protocol, Component("imblearn.over_sampling.SMOTE"), 3)
    assert rows.inputs == pytest.approx(scaler.inverse_transform(expected))
    assert np.array_equal(rows.grades, grades)


@pytest.mark.parametrize(("rows", "tested"), [(87, 18), (632, 127)])
def test_as_many_rows_are_tested_as_in_each_paper(rows, tested):
    assert np.sum(split(rows, Protocol("paper"), repeat=0) == 0) == tested
