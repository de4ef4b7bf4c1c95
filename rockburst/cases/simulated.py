"""Simulated cases, for trying the platform and timing it. They say nothing about real rock."""

import numpy as np
import pandas as pd

from rockburst.cases.sources import SIMULATED

CASES_PER_SITE = 8
GRADE_CUTS = (-1.55, -0.2, 1.45)


def simulated_rows(count: int, seed: int) -> pd.DataFrame:
    """Simulate cases whose sites differ in their rock, their stress and how severely they grade."""
    rng = np.random.default_rng(seed)
    sites = max(count // CASES_PER_SITE, 1)
    size = rng.lognormal(sigma=0.7, size=sites)
    site = np.sort(np.r_[:sites, rng.choice(sites, max(count - sites, 0), p=size / size.sum())])

    def spread(between: float, within: float) -> np.ndarray:
        return rng.normal(0, between, sites)[site] + rng.normal(0, within, len(site))

    sigma_c = np.clip(110 * np.exp(spread(0.35, 0.2)), 20, 300)
    brittleness = np.clip(18 * np.exp(spread(0.4, 0.25)), 5, 70)
    stress_ratio = np.clip(0.43 * np.exp(spread(0.35, 0.45)), 0.05, 2)
    wet = np.clip(4.3 * (sigma_c / 110) ** 0.4 * np.exp(spread(0.35, 0.35)), 0.7, 20)
    severity = (
        1.5 * np.log(stress_ratio / 0.43)
        + 1.6 * np.log(wet / 4.3)
        + 0.4 * np.log(sigma_c / 110)
        + spread(0.55, 0.65)
    )
    return pd.DataFrame(
        {
            "sigma_theta": np.minimum(stress_ratio * sigma_c, 300).round(1),
            "sigma_c": sigma_c.round(1),
            "sigma_t": np.clip(sigma_c / brittleness, 0.4, 25).round(2),
            "wet": wet.round(2),
            "grade": np.digitize(severity, GRADE_CUTS),
            "site": [f"simulated-{number + 1}" for number in site],
            "source": SIMULATED,
        }
    )
