"""A Bayesian update of a model's chances, from the graded stretches of one site.

The log-odds of exceeding each grade are the model's, times a weight, plus the site's own shift,
cuts and slopes, plus an effect that like rocks share. Each has a normal prior about "no change".
The update takes the posterior's mode, and is as sure as the posterior is narrow (Laplace's method).
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache

import numpy as np
from threadpoolctl import ThreadpoolController

from rockburst.model.local.rocks import Rocks
from rockburst.model.local.terms import Stretches

# The priors' standard deviations at a strength of 1. All but the weight's are in log-odds.
WEIGHT, CUT, SHIFT, SLOPES, ROCK = 0.3, 0.5, 0.7, 0.6, 0.7
MISSED = 0.1
"""The chance that a grade well below the expected one was logged wrongly, as when nobody saw a
burst. A grade that is as hard as expected, or harder, is always taken at its word."""
BETWEEN_SITES = 0.44
"""A model for any site is flatter than one for a known site, by the root of 1 plus this."""
FADING = 0.5
"""This many grades beyond the log's hardest stretch, little is left of a lowered forecast."""


@cache
def _thread_pools() -> ThreadpoolController:
    """Find the numeric libraries' thread pools once, so that they can be limited."""
    import scipy.optimize  # noqa: F401  (It brings a pool of its own.)

    return ThreadpoolController()


@contextmanager
def _one_thread() -> Iterator[None]:
    """Use one BLAS thread. The matrices are small, so more would mostly wait for each other."""
    with _thread_pools().limit(limits=1, user_api="blas"):
        yield


@dataclass(frozen=True, eq=False)
class Update:
    """A fitted update. Calling it on some rows gives their probabilities at this site."""

    strength: float
    rocks: Rocks
    mode: np.ndarray
    """The weight, the cuts, then one for each of `_columns`, in deviations of their priors."""
    covariance: np.ndarray
    pivot: np.ndarray
    """The log's mean log-odds at each cut, about which the weight acts."""
    usual: np.ndarray
    """The mean of `_design` over the log."""
    hardest: float
    """The highest mean grade that the model expected of a logged stretch."""
    evidence: float
    """The logarithm of the chance of the logged grades at this strength."""

    @_one_thread()
    def __call__(self, rows: Stretches) -> np.ndarray:
        odds, columns = _sharpened(rows, self.strength), _columns(rows, self.rocks)
        (weight,), cuts, slopes = np.split(self.strength * self.mode, [1, 1 + odds.shape[1]])
        margins = odds + WEIGHT * weight * (odds - self.pivot)
        margins += CUT * cuts + (columns @ slopes)[:, None]
        unknown = self._unknown(columns[:, 1 + rows.rising.shape[1] :], rows.free.shape[1])
        margins /= np.sqrt(1 + BETWEEN_SITES * self.strength**2 * unknown)[:, None]
        # Do not extrapolate a lowered risk beyond the logged stresses.
        margins += self.untried(rows)[:, None] * np.maximum(rows.odds - margins, 0)
        return _by_grade(_logistic(-np.sort(-margins, axis=1)))

    def untried(self, rows: Stretches) -> np.ndarray:
        """Say how far each row lies beyond the hardest logged ground, from 0 (within it) to 1."""
        return 1 - np.exp(-np.maximum(rows.expected - self.hardest, 0) / FADING)

    def _unknown(self, columns: np.ndarray, free: int) -> np.ndarray:
        """Give the share of the prior's variance that is left for each row's rock.

        The rising terms are held at the log's mean, so that this cannot reverse their effect.
        """
        design = np.tile(self.usual, (len(columns), 1))
        design[:, len(self.usual) - columns.shape[1] :] = columns
        unlike_any = ROCK**2 * bool(free) - np.sum(columns[:, free:] ** 2, axis=1)
        left = np.sum(design @ self.covariance * design, axis=1) + unlike_any
        return left / (np.sum(design**2, axis=1) + unlike_any)


@_one_thread()
def fit_update(
    log: Stretches, grades: np.ndarray, strength: float, weights: np.ndarray | None = None
) -> Update:
    """Find the posterior's mode and curvature, given a site's cases.

    Args:
        log: The cases.
        grades: The grade of each, from 0.
        strength: The factor on the deviations of all the priors.
        weights: How much each case counts, from 0 to 1. By default, all count in full.
    """
    from scipy.optimize import Bounds, minimize

    rocks, odds = Rocks.of(log.free), _sharpened(log, strength)
    pivot, (count, cuts) = odds.mean(axis=0), odds.shape
    design = _design(odds - pivot, _columns(log, rocks))
    flat = strength * design.reshape(count * cuts, -1)
    # A grade's chance is that of exceeding the cut below it, less that of the cut above it.
    sides = np.eye(cuts + 1, cuts, -1)[grades] - np.eye(cuts + 1, cuts)[grades]
    weights = np.ones(count) if weights is None else weights
    missed = MISSED / (1 - MISSED) / (cuts + 1)
    slip = np.where(grades <= log.expected - 1, missed, 1e-9)

    def exceeding(params: np.ndarray) -> np.ndarray:
        return _logistic(odds + (flat @ params).reshape(count, cuts))

    def loss(params: np.ndarray) -> tuple[float, np.ndarray]:
        above = exceeding(params)
        chance = np.maximum(np.sum(sides * above, axis=1) + (grades == 0), 0) + slip
        pull = sides * above * (1 - above) * (weights / chance)[:, None]
        return params @ params / 2 - weights @ np.log(chance), params - pull.ravel() @ flat

    # Neither the model's own log-odds nor a rising term may ever count against a burst.
    lowest = np.full(flat.shape[1], -np.inf)
    lowest[0], lowest[2 + cuts :][: log.rising.shape[1]] = -1 / (WEIGHT * strength), 0
    best = minimize(loss, np.zeros_like(lowest), jac=True, method="L-BFGS-B", bounds=Bounds(lowest))

    weighted = strength * np.sqrt(weights)[:, None, None] * design
    precision = np.eye(len(lowest)) + _information(weighted, exceeding(best.x), missed)
    evidence = -best.fun - np.linalg.slogdet(precision)[1] / 2
    usual, hardest = design.mean(axis=(0, 1)), log.expected.max()
    covariance = np.linalg.inv(precision)
    return Update(strength, rocks, best.x, covariance, pivot, usual, hardest, evidence)


def _information(design: np.ndarray, above: np.ndarray, slip: float) -> np.ndarray:
    """Compute Fisher's information in rows that have these chances of exceeding each grade."""
    slopes = np.diff(design * (above * (1 - above))[..., None], axis=1, prepend=0, append=0)
    scores = (slopes / np.sqrt(_by_grade(above) + slip)[..., None]).reshape(-1, design.shape[2])
    return scores.T @ scores


def _sharpened(rows: Stretches, strength: float) -> np.ndarray:
    """Convert log-odds for any site to the steeper ones for a site that is known."""
    return rows.odds * np.sqrt(1 + BETWEEN_SITES * strength**2)


def _columns(rows: Stretches, rocks: Rocks) -> np.ndarray:
    """Stack what acts on all cuts alike: the shift, the rising and free terms, and the rocks."""
    slopes = [SLOPES * each / np.sqrt(max(each.shape[1], 1)) for each in (rows.rising, rows.free)]
    return np.hstack([np.full((len(rows.free), 1), SHIFT), *slopes, ROCK * rocks(rows.free)])


def _design(odds: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Work out how far each parameter moves the log-odds, as (rows, cuts, parameters)."""
    count, cuts = odds.shape
    own = np.tile(CUT * np.eye(cuts), (count, 1, 1))
    return np.dstack([WEIGHT * odds, own, np.repeat(columns[:, None], cuts, axis=1)])


def _logistic(odds: np.ndarray) -> np.ndarray:
    """Convert log-odds to probabilities, without overflow."""
    return (1 + np.tanh(odds / 2)) / 2


def _by_grade(above: np.ndarray) -> np.ndarray:
    """Convert the chances of exceeding each grade to the chance of each grade."""
    return np.abs(np.diff(above, prepend=1, append=0))
