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


def simulated_shifts(count: int = 2000, seed: int = 0, cause: bool = True) -> pd.DataFrame:
    """Simulate a mine's shifts, each with its monitoring and whether a bump followed.

    The rate of bumps falls over the record, and the noise of the array falls with it. A shuffled
    test takes that for skill. These shifts say nothing about real rock.

    Args:
        count: How many shifts, at three a day.
        seed: That of the random numbers.
        cause: Whether a high `energy` makes a bump more likely. If not, no input does.

    Returns:
        The columns `date`, `energy`, `pulses`, `noise`, `crew` and `bump`, which is 0 or 1.

    Examples:
        >>> shifts = simulated_shifts(3)
        >>> shifts["date"].astype(str).tolist()
        ['2025-01-01 06:00:00', '2025-01-01 14:00:00', '2025-01-01 22:00:00']
    """
    rng = np.random.default_rng(seed)
    drift, energy = np.linspace(1, -1, count), rng.normal(size=count)
    log_odds = -2.3 + 1.2 * drift
    if cause:
        log_odds += 1.5 * energy
    return pd.DataFrame(
        {
            "date": pd.date_range("2025-01-01 06:00", periods=count, freq="8h"),
            "energy": (4 + 0.5 * energy).round(2),
            "pulses": rng.poisson(300, count),
            "noise": (50 + 10 * drift + rng.normal(0, 3, count)).round(1),
            "crew": np.resize(["early", "late", "night"], count),
            "bump": (rng.logistic(size=count) < log_odds).astype(int),
        }
    )
