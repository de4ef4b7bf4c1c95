"""The stress at the wall of an opening, from the stresses in the ground. All are in MPa."""

import math
from typing import Any

import numpy as np

from rockburst.mechanics.routes import Formula, Route

USUAL_WEIGHT = 27
"""Of hard rock, in kN/m³."""
ROUGH = 2.0
"""The factor by which a stress that rests on an assumption may differ from a known one."""


def kirsch(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """σθ around a circle in elastic rock, from the two principal stresses in its section.

    >>> float(kirsch(25, 50))
    125.0
    """
    return 3 * np.maximum(first, second) - np.minimum(first, second)


def vertical_stress(depth: np.ndarray, unit_weight: np.ndarray | float) -> np.ndarray:
    """From metres and kN/m³."""
    return depth * unit_weight / 1000


def at_angle(
    major: np.ndarray, minor: np.ndarray, vertical: np.ndarray, degrees: np.ndarray
) -> np.ndarray:
    """σθ from σH, σh and σv, where the tunnel's axis lies at this angle to σH."""
    share = np.sin(np.radians(degrees)) ** 2
    return kirsch(major * share + minor * (1 - share), vertical)


def at_worst_angle(major: np.ndarray, minor: np.ndarray, vertical: np.ndarray) -> np.ndarray:
    """Where σv is the largest stress, the worst axis has σh across it, and not σH."""
    return np.maximum(kirsch(major, vertical), kirsch(minor, vertical))


def _same(value: np.ndarray, *_: np.ndarray) -> np.ndarray:
    return value


def _circle(sources: str, formula: Formula, words: str, **rest: Any) -> Route:
    says = f"σθ derived from {words}, for a circular opening"
    return Route("circle", tuple(sources.split()), formula, says, **rest)


_HORIZONTAL = "sigma_hmax sigma_hmin sigma_v"
ROUTES = (
    Route("radius", ("diameter",), lambda diameter: diameter / 2),
    Route(
        "sigma_v",
        ("depth", "unit_weight"),
        vertical_stress,
        "σv derived from depth and unit weight",
        tolerance=1.3,  # Valleys and folds move a measured σv this far from the weight above it.
    ),
    Route(
        "sigma_v",
        ("depth",),
        lambda depth: vertical_stress(depth, USUAL_WEIGHT),
        f"σv derived from depth, with an assumed unit weight of {USUAL_WEIGHT} kN/m³",
        tolerance=ROUGH,
    ),
    _circle("sigma_1 sigma_3", kirsch, "σ1 and σ3"),
    _circle("sigma_max sigma_3", kirsch, "σmax and σ3", unless=("sigma_1",)),
    _circle(f"{_HORIZONTAL} angle", at_angle, "σH, σh, σv and the angle to the axis"),
    _circle(
        _HORIZONTAL,
        at_worst_angle,
        "σH, σh and σv, assuming the worst direction of the axis",
        tolerance=ROUGH,
        unless=("angle",),
    ),
    _circle("sigma_horizontal sigma_v", kirsch, "the horizontal stress and σv"),
    _circle("k0 sigma_v", lambda k0, v: kirsch(k0 * v, v), "σv and k0", unless=("sigma_hmin",)),
    # The largest in-situ stress, by the first of these that a row has.
    Route("sigma_max", ("sigma_1",), _same, checked=False),
    Route("sigma_max", ("sigma_hmax", "sigma_v"), np.maximum, checked=False),
    Route("sigma_max", ("sigma_horizontal", "sigma_v"), np.maximum, checked=False),
    Route("sigma_max", ("k0", "sigma_v"), lambda k0, v: np.maximum(k0, 1) * v, checked=False),
    Route(
        "sigma_max",
        ("sigma_c", "strength_stress_ratio"),
        np.divide,
        "σmax derived from σc and σc/σmax",
        checked=False,
    ),
    _circle(
        "sigma_max",
        lambda largest: 2.5 * largest,
        "the largest stress alone, as 2 to 3 times it",
        spread=0.2,
        tolerance=math.inf,
        last_resort=True,
    ),
    Route(
        "sigma_theta",
        ("sigma_max", "concentration"),
        np.multiply,
        "σθ derived from the largest stress and its concentration",
    ),
    Route("sigma_theta", ("circle", "shape_factor"), np.multiply, "the shape factor was applied"),
    Route(
        "sigma_theta",
        ("circle", "shape"),
        _same,
        "the shape is not a circle, so σθ may be higher at its corners",
        tolerance=ROUGH,
        unless=("shape_factor", "concentration"),
    ),
    Route("sigma_theta", ("circle",), _same, unless=("shape_factor", "concentration", "shape")),
)
"""In the order in which they are tried. `circle` is σθ around a circular opening."""
