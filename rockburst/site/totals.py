"""How much of each drive is planned for each grade, and how much may turn out to have it.

If stretches were independent, their errors would cancel, and cutting a tunnel finer would make the
total look certain. So the site is drawn many times from a Gaussian copula: each stretch keeps its
own probabilities, the stretches of a reach turn out better or worse together, and all share a part
of their error, as the cases of one site do.

A probability is that of the worst burst in 50 m. Where a log shows how much of such a length really
bursts, the expected metres follow the log. Without one, the whole length counts at its grade.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from rockburst.model.held_out import HeldOut
from rockburst.model.local.floors import FEW, REACH, Ground
from rockburst.site.forecast import Forecast

DETAILED = 10_000
"""A table of up to this many rows has intervals and reaches."""
LEVEL = 0.9
DRAWS = 2_000
ROWS_AT_ONCE = 200
ASSUMED_CORRELATION = 0.5
"""For a model that cannot measure its own, as it has too few sites or kept no held-out answers."""
CORRELATION_LIMITS = (0.2, 0.9)
MIN_SITES = 5
MAX_DRIVES = 200
"""A table with more drives than this is added up as one."""
PRIOR_CASES = 0.25
"""Before a log shows otherwise, a burst fills its whole length. That weighs as this many cases."""


class Amounts(NamedTuple):
    """The totals of some ground, each with an entry for every grade or for every priced item.

    Attributes:
        planned: What the plan calls for.
        expected: The mean of what will turn out.
        low, high: The ends of the middle `LEVEL` of the draws, stretched to hold the mean, which
            that of a rare grade may not. They are NaN for a table of more than `DETAILED` rows.
    """

    planned: np.ndarray
    expected: np.ndarray
    low: np.ndarray
    high: np.ndarray


@dataclass(frozen=True, eq=False)
class Totals:
    """The ground ahead, added up by drive and grade: in metres, or in rows if it has no lengths."""

    forecast: Forecast

    @cached_property
    def drives(self) -> list[str]:
        """The name of each drive. A table that names none has one, called ""."""
        names = self.forecast.design.alignment.drive_names
        return names if len(names) <= MAX_DRIVES else [""]

    def by_grade(self, grades: np.ndarray, count: int) -> np.ndarray:
        """Add up the ground ahead as (drives, `count`), given each row's grade from 0, or -1."""
        ahead, amounts = self.forecast.ahead, np.zeros((len(self.drives), count + 1))
        np.add.at(amounts, (self._drives, grades[ahead.rows]), ahead.amounts)
        return amounts[:, :count]

    @cached_property
    def planned(self) -> np.ndarray:
        """(drives, grades): the amount that is planned for each grade."""
        return self.by_grade(self.forecast.plans, len(self.forecast.model.task.grades))

    @cached_property
    def expected(self) -> np.ndarray:
        """(drives, grades): the mean amount that will have each grade."""
        by_worst = np.zeros((len(self.drives), 2, self._probabilities.shape[1]))
        np.add.at(by_worst, self._drives, self._amounts[..., None] * self._probabilities[:, None])
        shares = self._logged_counts / self._logged_counts.sum(axis=1, keepdims=True)
        return by_worst[:, 0] @ shares + by_worst[:, 1]

    @cached_property
    def draws(self) -> np.ndarray:
        """(`DRAWS`, drives, grades): the amount at each grade, in seeded draws of the site."""
        probabilities = self._probabilities
        correlation = site_correlation(self.forecast.model.held_out)
        # Runs of the likeliest grade, because those of the plan would change with the risk.
        reaches = self.forecast.ahead.reaches(probabilities.argmax(axis=1))
        by_worst = np.zeros((DRAWS, len(self.drives), 2, probabilities.shape[1]))
        # Ground that the log knows well will be a mix of grades, unless it is too short for that.
        within = self._model_weights.copy()
        for pieces in reaches:
            metres = max(self.forecast.ahead.amounts[pieces].sum(), REACH)
            within[pieces] = np.maximum(within[pieces], REACH / metres)
        drawn = draw_amounts(probabilities, self._amounts, reaches, correlation, within)
        for pieces, amounts in zip(reaches, drawn, strict=True):
            by_worst[:, self._drives[pieces[0]]] += amounts
        # The logged shares are themselves uncertain, so each draw has its own (Dirichlet).
        counts = np.broadcast_to(self._logged_counts, (DRAWS, *self._logged_counts.shape))
        shares = np.random.default_rng(1).gamma(counts)
        shares /= shares.sum(axis=2, keepdims=True)
        return by_worst[:, :, 0] @ shares + by_worst[:, :, 1]

    def of(self, drive: int | None = None, rates: np.ndarray | None = None) -> Amounts:
        """Add up one of the `drives`, or all of them, by grade.

        Args:
            drive: The position of the drive.
            rates: (grades, items): what one metre of each grade takes, such as bolts or money.
                With them, the amounts are those of each item, and not of each grade.
        """
        chosen = slice(None) if drive is None else slice(drive, drive + 1)
        rates = np.eye(self.planned.shape[1]) if rates is None else rates
        planned = self.planned[chosen].sum(axis=0) @ rates
        mean = self.expected[chosen].sum(axis=0) @ rates
        if not self.has_intervals:
            return Amounts(planned, mean, *np.full((2, len(mean)), np.nan))
        draws, tail = self.draws[:, chosen].sum(axis=1) @ rates, (1 - LEVEL) / 2
        low, high = np.quantile(draws, [tail, 1 - tail], axis=0, method="nearest")
        return Amounts(planned, mean, np.minimum(low, mean), np.maximum(high, mean))

    @property
    def has_intervals(self) -> bool:
        """Whether the table is short enough for the site to be drawn many times."""
        return len(self.forecast.design.good) <= DETAILED

    @cached_property
    def follows_log(self) -> bool:
        """Whether the log shows lengths in which only a part had the worst grade."""
        return bool(np.tril(self._logged_counts, -1).any())

    @cached_property
    def _drives(self) -> np.ndarray:
        """For each piece of undriven ground, the position in `drives` that it is added to."""
        ahead = self.forecast.ahead
        return ahead.drives if len(self.drives) > 1 else np.zeros(len(ahead), int)

    @cached_property
    def _like_cases(self) -> np.ndarray:
        """(pieces, grades): how many logged cases of each grade are in ground like each piece."""
        forecast, site, design = self.forecast, self.forecast.model.site, self.forecast.design
        counts = np.zeros_like(forecast.probabilities)
        if site and forecast.model.task.stresses:
            ground = Ground.of(forecast.model.task, design.measured.values[design.good])
            counts[design.good] = site.floors.counts_in(ground, counts.shape[1])
        return counts[forecast.ahead.rows]

    @cached_property
    def _model_weights(self) -> np.ndarray:
        """The weight of each piece's probabilities, against the frequencies in its like cases."""
        return FEW / (self._like_cases.sum(axis=1) + FEW)

    @cached_property
    def _probabilities(self) -> np.ndarray:
        """(pieces, grades): the chance that each grade is the worst in a length of a piece."""
        modelled = self.forecast.probabilities[self.forecast.ahead.rows]
        return self._model_weights[:, None] * (modelled + self._like_cases / FEW)

    @cached_property
    def _amounts(self) -> np.ndarray:
        """(pieces, 2): the part of each piece's amount that the log speaks for, and the rest.

        It does not speak for ground that is harder than any that it holds.
        """
        forecast, design = self.forecast, self.forecast.design
        untried = np.ones(len(design.good))
        if forecast.model.site and self.follows_log:
            inputs = design.measured.values[design.good]
            untried[design.good] = forecast.model.site.untried(inputs, forecast.unlearned)
        return np.c_[1 - untried, untried][forecast.ahead.rows] * forecast.ahead.amounts[:, None]

    @cached_property
    def _logged_counts(self) -> np.ndarray:
        """(worst grade, grade): how much of each grade the log has, by a length's worst grade.

        Each row is counted in cases, and includes one assumed case. In that one, the burst takes up
        as much of its length as all the logged bursts did, and the rest is quiet.
        """
        cases, levels = self.forecast.cases, len(self.forecast.model.task.grades)
        if cases is None or not self.forecast.design.alignment.in_metres:
            return np.eye(levels)
        counts = np.zeros((levels, levels))
        np.add.at(counts, cases.grades, cases.logged_metres / REACH)
        filled = (counts.diagonal()[1:].sum() + PRIOR_CASES) / (counts[1:].sum() + PRIOR_CASES)
        assumed = filled * np.eye(levels)
        assumed[:, 0] += 1 - filled
        return counts + assumed


def draw_amounts(
    probabilities: np.ndarray,
    amounts: np.ndarray,
    reaches: Sequence[np.ndarray],
    correlation: float,
    within: np.ndarray,
) -> Iterator[np.ndarray]:
    """Yield, for each reach, its amounts at each grade in every draw, as (`DRAWS`, kinds, grades).

    Args:
        probabilities: (rows, grades).
        amounts: (rows, kinds): each row's length, or 1 to count rows, in any number of kinds.
        reaches: The positions of the rows that turn out better or worse together.
        correlation: The share of the error that all rows have in common.
        within: For each row, the share of the error that its metres have in common with their
            reach. At 1, the whole row has one grade in each draw.
    """
    random = np.random.default_rng(0)
    common = np.sqrt(correlation) * ndtri((np.arange(DRAWS) + 0.5) / DRAWS)
    cuts = ndtri(probabilities.cumsum(axis=1).clip(0, 1))[..., None]
    cuts[:, -1] = np.inf
    shared, own = np.sqrt([within, np.maximum(1 - within, 1e-12)])[..., None, None]
    for rows in reaches:
        errors = common + np.sqrt(1 - correlation) * random.standard_normal(DRAWS)
        at_most = np.zeros((amounts.shape[1], probabilities.shape[1], DRAWS))
        for block in np.array_split(rows, -(-len(rows) // ROWS_AT_ONCE)):
            shares = ndtr((cuts[block] - shared[block] * errors) / own[block])
            at_most += np.tensordot(amounts[block], shares, (0, 0))
        yield np.diff(at_most, axis=1, prepend=0).transpose(2, 0, 1)


def site_correlation(held_out: HeldOut) -> float:
    """Measure how alike a model's errors were within an unseen site, on the copula's scale."""
    _, site, sizes = np.unique(held_out.rows.groups, return_inverse=True, return_counts=True)
    shared = sizes > 1
    if shared.sum() < MIN_SITES:
        return ASSUMED_CORRELATION
    # An error is the mean of a standard normal over the slice that the true grade takes of it.
    shares = (held_out.probabilities + 1e-3) / (1 + 1e-3 * held_out.probabilities.shape[1])
    edges = ndtri(np.pad(shares.cumsum(axis=1), [(0, 0), (1, 0)]).clip(0, 1))
    means = -np.diff(np.exp(-(edges**2) / 2)) / np.sqrt(2 * np.pi) / shares
    errors = means[np.arange(len(site)), held_out.rows.grades]
    pairs = np.bincount(site, errors) ** 2 - np.bincount(site, errors**2)
    covariance = np.sum(pairs[shared] / (sizes[shared] - 1)) / sizes[shared].sum()
    # Grades show only a part of the normal's variance, which weakens a covariance by its square.
    shown = np.mean(np.sum(shares * means**2, axis=1))
    return float(np.clip(covariance / shown**2, *CORRELATION_LIMITS))
