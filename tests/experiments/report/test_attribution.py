from dataclasses import replace

import numpy as np
import pytest

from experiments.report.attribution import BACKGROUND, Attribution
from rockburst.store.loading import open_model


class WetAlone:
    """Says strong with a chance of Wet / 100, and otherwise none."""

    def predict_proba(self, inputs):
        return np.outer(inputs[:, 3] / 100, [-1, 0, 0, 1]) + np.array([1, 0, 0, 0])


@pytest.fixture(scope="module")
def planted(champion):
    return Attribution(replace(open_model(champion).model, forecaster=WetAlone()))


def test_shap_gives_all_the_credit_to_the_input_that_the_model_reads(planted):
    pytest.importorskip("shap")
    values, wet = planted.shap_values(), planted.measured("wet")
    assert values[:, :3] == pytest.approx(0, abs=1e-9)
    assert values[:, 3, 3] == pytest.approx((wet - wet[:BACKGROUND].mean()) / 100)


def test_partial_dependence_follows_the_planted_curve(planted):
    curve = planted.partial_dependence("wet")
    assert curve["strong"].to_numpy() == pytest.approx(curve.index / 100)
    assert planted.partial_dependence("sigma_c").std().max() == pytest.approx(0)


def test_partial_dependence_spans_the_measured_values_though_most_are_missing(planted):
    cases = planted.model.cases
    wet = cases["wet"].where(np.arange(len(cases)) % 10 == 0)
    sparse = Attribution(replace(planted.model, cases=cases.assign(wet=wet)))
    values = sparse.partial_dependence("wet").index
    assert [values[0], values[-1]] == pytest.approx(np.nanquantile(wet, [0.05, 0.95]))
