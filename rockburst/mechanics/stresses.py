"""The stress at the wall of an opening, from the stresses in the ground. All are in MPa."""

import math
from typing import Any

import numpy as np

from rockburst.mechanics.routes import Formula, Route
from rockburst.task.language import N_

USUAL_WEIGHT = 27
"""Of hard rock, in kN/m³."""
ROUGH = 2.0
"""The factor by which a stress that rests on an assumption may differ from a known one."""


def kirsch(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Give σθ around a circle in elastic rock, from the two principal stresses in its section.

    >>> float(kirsch(25, 50))
    125.0
    """
    return 3 * np.maximum(first, second) - np.minimum(first, second)


def vertical_stress(depth: np.ndarray, unit_weight: np.ndarray | float) -> np.ndarray:
    """Give the weight of the rock above, from its depth in metres and unit weight in kN/m³."""
    return depth * unit_weight / 1000


def at_angle(
    major: np.ndarray, minor: np.ndarray, vertical: np.ndarray, degrees: np.ndarray
) -> np.ndarray:
    """Give σθ from σH, σh and σv, where the tunnel's axis lies at this angle to σH."""
    share = np.sin(np.radians(degrees)) ** 2
    return kirsch(major * share + minor * (1 - share), vertical)


def angle_between(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Give the angle, from 0 to 90 degrees, between two lines that have these azimuths."""
    return np.abs((first - second + 90) % 180 - 90)


def at_worst_angle(major: np.ndarray, minor: np.ndarray, vertical: np.ndarray) -> np.ndarray:
    """Give σθ for the direction of the axis that makes it highest.

    Where σv is the largest stress, that axis has σh across it, and not σH.
    """
    return np.maximum(kirsch(major, vertical), kirsch(minor, vertical))


def _same(value: np.ndarray, *_others: np.ndarray) -> np.ndarray:
    """Return the first argument: the formula of a route that only copies a quantity."""
    return value


def _circle(sources: str, formula: Formula, remark: str, **rest: Any) -> Route:
    """Make a route to σθ around a circular opening. Spaces separate the sources' names."""
    return Route("circle", tuple(sources.split()), formula, remark, **rest)


_HORIZONTAL = "sigma_hmax sigma_hmin sigma_v"
_RADIUS = Route("radius", ("diameter",), lambda diameter: diameter / 2)
IN_SITU_ROUTES = (
    _RADIUS,
    Route(
        "sigma_v",
        ("depth", "unit_weight"),
        vertical_stress,
        N_("σv derived from depth and unit weight"),
        tolerance=1.3,  # Valleys and folds move a measured σv this far from the weight above it.
    ),
    Route(
        "sigma_v",
        ("depth",),
        lambda depth: vertical_stress(depth, USUAL_WEIGHT),
        N_("σv derived from depth, with an assumed unit weight of 27 kN/m³"),
        tolerance=ROUGH,
    ),
    Route("angle", ("axis_azimuth", "stress_azimuth"), angle_between, checked=False),
    _circle("sigma_1 sigma_3", kirsch, N_("σθ derived from σ1 and σ3, for a circular opening")),
    _circle(
        "sigma_max sigma_3",
        kirsch,
        N_("σθ derived from σmax and σ3, for a circular opening"),
        unless=("sigma_1",),
    ),
    _circle(
        f"{_HORIZONTAL} angle",
        at_angle,
        N_("σθ derived from σH, σh, σv and the angle to the axis, for a circular opening"),
    ),
    _circle(
        _HORIZONTAL,
        at_worst_angle,
        N_(
            "σθ derived from σH, σh and σv, assuming the worst direction of the axis, for a "
            "circular opening"
        ),
        tolerance=ROUGH,
        unless=("angle",),
    ),
    _circle(
        "sigma_horizontal sigma_v",
        kirsch,
        N_("σθ derived from the horizontal stress and σv, for a circular opening"),
    ),
    _circle(
        "k0 sigma_v",
        lambda k0, v: kirsch(k0 * v, v),
        N_("σθ derived from σv and k0, for a circular opening"),
        unless=("sigma_hmin",),
    ),
    # The largest in-situ stress, by the first of these that a row has.
    Route("sigma_max", ("sigma_1",), _same, checked=False),
    Route("sigma_max", ("sigma_hmax", "sigma_v"), np.maximum, checked=False),
    Route("sigma_max", ("sigma_horizontal", "sigma_v"), np.maximum, checked=False),
    Route("sigma_max", ("k0", "sigma_v"), lambda k0, v: np.maximum(k0, 1) * v, checked=False),
    Route(
        "sigma_max",
        ("sigma_c", "strength_stress_ratio"),
        np.divide,
        N_("σmax derived from σc and σc/σmax"),
        checked=False,
    ),
    _circle(
        "sigma_max",
        lambda largest: 2.5 * largest,
        N_("σθ derived from the largest stress alone, as 2 to 3 times it, for a circular opening"),
        spread=0.2,
        tolerance=math.inf,
        last_resort=True,
    ),
    Route(
        "sigma_theta",
        ("sigma_max", "concentration"),
        np.multiply,
        N_("σθ derived from the largest stress and its concentration"),
    ),
    Route(
        "sigma_theta", ("circle", "shape_factor"), np.multiply, N_("the shape factor was applied")
    ),
    Route(
        "sigma_theta",
        ("circle", "shape"),
        _same,
        N_("the shape is not a circle, so σθ may be higher at its corners"),
        tolerance=ROUGH,
        unless=("shape_factor", "concentration"),
    ),
    Route("sigma_theta", ("circle",), _same, unless=("shape_factor", "concentration", "shape")),
)
"""In the order in which they are tried. `circle` is σθ around a circular opening."""
INDUCED_ROUTES = (
    _RADIUS,
    Route("sigma_theta", ("sigma_1",), _same, N_("σθ is taken as the induced σ1")),
)
"""For stresses that are already those at the wall, as from a numerical model."""
