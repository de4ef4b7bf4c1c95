import numpy as np
import pytest
from scipy.special import ndtr

from rockburst.cases.rows import Rows
from rockburst.model.held_out import HeldOut
from rockburst.site.totals import ASSUMED_CORRELATION, draw_amounts, site_correlation

SHARES = np.array([0.1, 0.3, 0.4, 0.2])


def drawn(sites, size, correlation):
    """Simulated grades with the probabilities `SHARES`, as (sites, size)."""
    random = np.random.default_rng(1)
    common, own = random.standard_normal((sites, 1)), random.standard_normal((sites, size))
    scores = np.sqrt(correlation) * common + np.sqrt(1 - correlation) * own
    return np.searchsorted(SHARES.cumsum(), ndtr(scores))


def interval(probabilities, lengths, reaches, correlation):
    within = np.ones(len(lengths))
    draws = sum(draw_amounts(probabilities, lengths[:, None], reaches, correlation, within))[:, 0]
    return np.quantile(draws, [0.05, 0.95], axis=0, method="nearest")


def test_cutting_a_reach_finer_does_not_narrow_the_interval():
    whole = interval(SHARES[None], np.array([1000.0]), [np.array([0])], 0.3)
    cut = interval(np.tile(SHARES, (100, 1)), np.full(100, 10.0), [np.arange(100)], 0.3)
    assert whole.tolist() == cut.tolist() == [[0] * 4, [1000] * 4]


def test_the_interval_holds_nine_in_ten_tunnels_that_share_their_errors():
    counts, apart = (drawn(2000, 200, 0.4) == 3).sum(axis=1), list(np.arange(200)[:, None])

    def held(correlation):
        low, high = interval(np.tile(SHARES, (200, 1)), np.ones(200), apart, correlation)[:, 3]
        return np.mean((low <= counts) & (counts <= high))

    assert held(0.4) == pytest.approx(0.9, abs=0.03) and held(0) < 0.3


@pytest.mark.parametrize("correlation", [0.3, 0.6])
def test_a_known_correlation_within_sites_is_recovered(correlation):
    grades = drawn(5000, 8, correlation).ravel()
    rows = Rows(np.zeros((len(grades), 1)), grades, np.arange(5000).repeat(8))
    found = site_correlation(HeldOut(rows, np.tile(SHARES, (len(grades), 1))))
    assert found == pytest.approx(correlation, abs=0.04)


def test_a_model_with_no_held_out_answers_assumes_one():
    rows = Rows(np.zeros((0, 1)), np.zeros(0, int), np.zeros(0, int))
    assert site_correlation(HeldOut(rows, np.zeros((0, 4)))) == ASSUMED_CORRELATION
