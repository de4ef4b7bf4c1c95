"""Cumulative-link models, in which each site may grade more or less severely than the others."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import Bounds, minimize
from scipy.sparse import csr_array
from scipy.special import boxcox, expit, log_softmax, logsumexp
from sklearn.preprocessing import StandardScaler

from rockburst.learning.imputer import TINY
from rockburst.learning.ordinal import Ordinal
from rockburst.task.definition import Task

SEVERITIES = np.linspace(-3, 3, 13)
"""The points, in standard deviations, over which a site's severity is integrated out."""

# Each prior is a normal one: its mean, its standard deviation, and a lower bound. Slopes are in
# log-odds per standard deviation of a feature.
SLOPES = {  # By whether the feature has a direction, and whether its role is minor.
    (True, False): (0, 1.4, 0),
    (True, True): (0, 0.1, 0),
    (False, False): (0, 0.5, -np.inf),
    (False, True): (0, 0.1, -np.inf),
}
FIRST_CUT = (-3, 2, -np.inf)
NEXT_CUT = (2, 2, 1e-3)
SITE_SPREAD = (0.7, 0.2, 0)


class CumulativeLink(Ordinal):
    """A proportional-odds model, fitted at the mode of its posterior.

    `site_effect` gives each site a random intercept, and predicts for a site not yet seen.
    `weakest_link` gives the energy cuts of its own: a grade needs both the stress and the energy.
    `stress_power` is the Box-Cox power of the stresses. 0 is their logarithm, and 2 is in
    proportion to the strain energy that they store.
    """

    def __init__(
        self,
        site_effect: bool = False,
        weakest_link: bool = False,
        stress_power: float = 0.0,
        task: Task | None = None,
        features: tuple[str, ...] | None = None,
    ) -> None:
        self.site_effect = site_effect
        self.weakest_link = weakest_link
        self.stress_power = stress_power
        self.task = task
        self.features = features

    def _fit(self, X: np.ndarray, y: np.ndarray, weights: np.ndarray, sites: np.ndarray) -> None:
        """Find the slopes, the cuts and the spread between sites at the posterior's mode."""
        self.scaler_ = StandardScaler().fit(self._powers(X))
        energy = (self._trait("role") == "energy") & self.weakest_link
        self.links_ = np.array([link for link in (~energy, energy) if link.any()])
        slopes = [SLOPES[each.direction != 0, each.role == "minor"] for each in self.quantities_]
        cuts = [FIRST_CUT, *[NEXT_CUT] * (len(self.classes_) - 2)] * len(self.links_)
        mean, deviation, lowest = np.transpose([*slopes, *cuts, SITE_SPREAD])
        likelihood = Likelihood(
            self._columns(X),
            y,
            weights,
            np.unique(sites, return_inverse=True)[1],
            self._severities(),
        )

        def loss(params: np.ndarray) -> tuple[float, np.ndarray]:
            value, gradient = likelihood(params)
            distance = (params - mean) / deviation
            return distance @ distance / 2 - value, distance / deviation - gradient

        self.params_ = minimize(loss, mean, jac=True, method="L-BFGS-B", bounds=Bounds(lowest)).x

    def _exceeds(self, X: np.ndarray) -> np.ndarray:
        """Give each row's chance of exceeding each grade, averaged over possible sites."""
        columns, severities = self._columns(X), self._severities()
        slopes, cuts, spread = _unpack(self.params_, columns)
        margins = (columns @ slopes)[:, :, None] - cuts[:, None, :]
        exceeds = np.zeros(margins.shape[1:])
        for severity, share in zip(severities, np.exp(_log_shares(severities)), strict=True):
            exceeds += share * expit(margins + spread * severity).prod(axis=0)
        return exceeds

    def _severities(self) -> np.ndarray:
        """Give the points at which a site's random intercept is tried: 0 if it has none."""
        return SEVERITIES if self.site_effect else np.zeros(1)

    def _powers(self, X: np.ndarray) -> np.ndarray:
        """Take the stresses to their power, and the other `log` features in logarithms."""
        powers = self.stress_power * (self._trait("role") == "stress")
        return np.where(self._trait("log"), boxcox(np.maximum(X, TINY), powers), X)

    def _columns(self, X: np.ndarray) -> np.ndarray:
        """Return the scaled features, of shape (links, rows, features).

        A link has zeros for the features of the other. A falling feature is negated, so that every
        slope with a direction is at least 0.
        """
        scaled = (self._powers(X) - self.scaler_.mean_) / self.scaler_.scale_
        return np.where(self._trait("falling"), -scaled, scaled) * self.links_[:, None, :]


@dataclass(frozen=True, eq=False)
class Likelihood:
    """The log-likelihood of the grades, with each site's severity integrated out.

    Attributes:
        columns: The scaled features, of shape (links, rows, features).
        grades: Each row's grade, from 0.
        weights: Each row's weight.
        sites: Each row's site, from 0.
        severities: The points over which a site's random intercept is integrated.
    """

    columns: np.ndarray
    grades: np.ndarray
    weights: np.ndarray
    sites: np.ndarray
    severities: np.ndarray

    def __call__(self, params: np.ndarray) -> tuple[float, np.ndarray]:
        """Return the log-likelihood at these parameters, and its gradient."""
        slopes, cuts, spread = _unpack(params, self.columns)
        edges = np.pad(cuts, [(0, 0), (1, 1)], constant_values=[(0, 0), (-np.inf, np.inf)])
        sides = np.stack([self.grades, self.grades + 1])
        # Axes: link, the cut below or above the row's grade, row, severity.
        margins = (self.columns @ slopes)[:, None] - edges[:, sides]
        holds = expit(margins[..., None] + spread * self.severities)
        signed = holds.prod(axis=0) * np.array([1, -1])[:, None, None]
        chance = signed.sum(axis=0) + 1e-12

        by_site = csr_array((self.weights, (self.sites, np.arange(len(self.sites)))))
        joint = by_site @ np.log(chance) + _log_shares(self.severities)
        total = logsumexp(joint, axis=1, keepdims=True)
        posterior = np.exp(joint - total)[self.sites] * self.weights[:, None]

        pull = signed * (posterior / chance) * (1 - holds)
        by_margin = pull.sum(axis=3)
        by_edge = np.array([np.bincount(sides.ravel(), link.ravel()) for link in by_margin])
        by_step = -np.cumsum(by_edge[:, -2:0:-1], axis=1)[:, ::-1]
        by_slope = np.einsum("lsr,lrf->f", by_margin, self.columns)
        return total.sum(), np.r_[by_slope, by_step.ravel(), np.sum(pull @ self.severities)]


def _unpack(params: np.ndarray, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """Split the parameters into slopes, each link's cuts and the spread of the sites.

    The cuts are stored as positive steps, which keeps them in order.
    """
    links, _, features = columns.shape
    return params[:features], params[features:-1].reshape(links, -1).cumsum(axis=1), params[-1]


def _log_shares(severities: np.ndarray) -> np.ndarray:
    """Return the logarithm of each severity's share of a standard normal distribution."""
    return log_softmax(-(severities**2) / 2)
