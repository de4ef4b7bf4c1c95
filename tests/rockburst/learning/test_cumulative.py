import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.special import expit

from rockburst.learning.cumulative import SEVERITIES, CumulativeLink, Likelihood
from rockburst.task.loading import shipped_task

COLUMNS = {"task": shipped_task(), "features": ("sigma_theta", "wet")}


@pytest.mark.parametrize("links", [1, 2])
@pytest.mark.parametrize("grades", [2, 4])
def test_the_gradient_is_that_of_the_likelihood(links, grades):
    rng = np.random.default_rng(0)
    likelihood = Likelihood(
        columns=rng.normal(size=(links, 40, 3)),
        grades=np.arange(40) % grades,
        weights=rng.uniform(0.5, 2, 40),
        sites=np.arange(40) // 5,
        severities=SEVERITIES,
    )
    params = rng.uniform(0.3, 1, 3 + links * (grades - 1) + 1)
    numeric = approx_fprime(params, lambda at: likelihood(at)[0])
    assert likelihood(params)[1] == pytest.approx(numeric, abs=1e-3)


def test_it_recovers_the_chances_at_a_new_site():
    rng = np.random.default_rng(0)
    inputs, sites, cuts = rng.lognormal(size=(4000, 2)), np.arange(4000) // 10, np.array([-2, 0, 2])
    score = np.log(inputs) @ [2, 1]
    grades = np.digitize(score + rng.normal(0, 1.5, 400)[sites] + rng.logistic(size=4000), cuts)
    model = CumulativeLink(site_effect=True, **COLUMNS).fit(inputs, grades, sites=sites)
    true = expit(cuts[:, None] - score[:50, None, None] - rng.normal(0, 1.5, 5000)).mean(axis=2)
    assert model.predict_proba(inputs[:50]).cumsum(axis=1)[:, :3] == pytest.approx(true, abs=0.04)


def test_one_large_lenient_site_does_not_outvote_many_small_ones():
    rng = np.random.default_rng(0)
    sites = np.r_[np.zeros(200, int), 1 + np.arange(200) // 5]
    inputs = rng.lognormal(size=(400, 2))
    grades = np.log(inputs).sum(axis=1) - 2 * (sites == 0) + rng.logistic(size=400) > 0
    pooled, by_site = (
        CumulativeLink(site_effect, **COLUMNS)
        .fit(inputs, grades, sites=sites)
        .predict_proba([[1, 1]])[0, 1]
        for site_effect in (False, True)
    )
    assert pooled < 0.35
    assert by_site == pytest.approx(0.5, abs=0.08)


def test_under_the_weakest_link_no_stress_makes_up_for_a_lack_of_energy():
    inputs = np.random.default_rng(0).lognormal(size=(500, 2))
    bursts = inputs.min(axis=1) > 0.6
    summed, weakest = (
        CumulativeLink(weakest_link=weakest_link, **COLUMNS)
        .fit(inputs, bursts)
        .predict_proba([[100, 0.2], [0.2, 100], [3, 3]])[:, 1]
        for weakest_link in (False, True)
    )
    assert summed.min() > 0.5
    assert weakest == pytest.approx([0, 0, 1], abs=0.05)
