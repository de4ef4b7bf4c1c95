from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from experiments.compute.cache import Cache
from experiments.config.grid import read_grid
from rockburst.evaluation.local import METRICS, answers, held_out_sites, random_splits
from tests.conftest import SMALL

ARGUMENTS = ("learner=ordinal_logit", "protocol.local_cases=[2,5,500]")


@pytest.fixture(scope="module")
def evaluation():
    (point,) = read_grid([*SMALL, *ARGUMENTS]).points
    return point.evaluation()


@pytest.fixture(scope="module")
def compute():
    return Cache.open().computer()


def largest_site(evaluation, compute):
    ensemble = evaluation.tests[0][0]
    return max(held_out_sites([(ensemble, ensemble(compute))]), key=lambda site: len(site[1]))


def test_a_sweep_logs_each_score_beside_that_of_the_same_rows_with_none_shown(workspace):
    workspace.sweep(*ARGUMENTS)
    runs = workspace.store.client.search_runs(["1"], "metrics.local_5_rps > 0")
    metrics = runs[0].data.metrics
    for name in METRICS:
        assert {f"local_{n}_{name}{end}" for n in (2, 5) for end in ("", "_unshown")} < set(metrics)
    assert metrics["local_5_rps"] != metrics["local_5_rps_unshown"]
    assert 0 < metrics["local_5_sites"] < metrics["local_2_sites"]


def test_local_cases_change_no_other_score_and_too_many_are_noted(evaluation, compute):
    local, plain = compute(evaluation), compute(replace(evaluation, local_cases=()))
    assert {k: v for k, v in local.metrics.items() if not k.startswith("local_")} == plain.metrics
    assert "local_500_rps" not in local.metrics and "No site has 503 cases" in local.notes[0]


def test_only_the_grades_that_are_shown_reach_a_forecast(evaluation, compute):
    (split,), (_, site, _) = evaluation.splits, largest_site(evaluation, compute)
    splits = random_splits(len(site), 5, draws=1, seed=[0])
    shown = np.flatnonzero(split.rows.groups == site.groups[0])[splits[0][0]]
    is_shown = np.isin(np.arange(len(split.rows)), shown)

    def forecasts(regraded):
        grades = np.where(regraded, 3 - split.rows.grades, split.rows.grades)
        changed = replace(split, rows=replace(split.rows, grades=grades))
        site = largest_site(replace(evaluation, splits=[changed]), compute)
        return answers(*site, splits).drop(columns="truth")

    honest = forecasts(False)
    pd.testing.assert_frame_equal(forecasts((split.folds == 0) & ~is_shown), honest)
    assert not forecasts(is_shown).equals(honest)
    assert not set(honest["row"]) & set(splits[0][0])
