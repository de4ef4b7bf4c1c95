"""What a site survey gives in place of the stress at the wall, and the headers that it goes by."""

import re
from typing import Any

import numpy as np
import pandas as pd

from rockburst.task.cells.columns import Column
from rockburst.task.cells.numerals import is_blank
from rockburst.task.definition import Input
from rockburst.task.language import N_
from rockburst.task.spelling import key
from rockburst.task.units import WEIGHT


def _quantity(name: str, symbol: str, headers: str, vague: str = "", **rest: Any) -> Input:
    """Define a numeric survey input, from its sure and vague headers as comma lists."""
    spellings, doubtful = (tuple(filter(None, text.split(", "))) for text in (headers, vague))
    return Input(name, symbol, headers=spellings, vague_headers=doubtful, kind="number", **rest)


def _stress(name: str, symbol: str, headers: str, least: float = 0.01, **rest: Any) -> Input:
    """Define a surveyed stress, which must lie between `least` and 500 MPa."""
    return _quantity(name, symbol, headers, unit="MPa", limits=(least, 500), **rest)


_FACTORS = "stress factor, stress concentration factor, concentration factor, 应力集中系数"
SURVEY = (
    _stress(
        "sigma_1",
        "σ1",
        "S1, sig1, major principal stress, max principal stress, maximum principal stress, "
        "最大主应力",
    ),
    _stress(
        "sigma_3",
        "σ3",
        "S3, sig3, σmin, minor principal stress, min principal stress, minimum principal stress, "
        "最小主应力",
        least=-50,
        below="sigma_1",
    ),
    _stress(
        "sigma_max",
        "σmax",
        "largest stress, largest in-situ stress, maximum in-situ stress, max in-situ stress, "
        "largest principal stress, maximum principal stress σmax, major principal stress σmax, "
        "最大地应力, 最大初始应力, 最大初始地应力, 最大主应力σmax, 最大主应力σm",
        vague="maximum stress, max stress, in-situ stress, 最大应力, 地应力",
    ),
    _stress(
        "sigma_hmax",
        "σH",
        "SHmax, major horizontal stress, max horizontal stress, maximum horizontal stress, "
        "maximum horizontal principal stress, 最大水平主应力, 最大水平应力, 水平最大主应力",
    ),
    _stress(
        "sigma_hmin",
        "σh",
        "Shmin, minor horizontal stress, min horizontal stress, minimum horizontal stress, "
        "minimum horizontal principal stress, 最小水平主应力, 最小水平应力, 水平最小主应力",
        below="sigma_hmax",
    ),
    _stress("sigma_horizontal", N_("the horizontal stress"), "horizontal stress, 水平应力"),
    _stress(
        "sigma_v",
        "σv",
        "Sv, sigv, σz, vertical stress, overburden stress, vertical principal stress, 垂直应力, "
        "竖向应力, 竖直应力, 铅直应力, 垂向应力, 垂直主应力, 自重应力, Vertikalspannung",
    ),
    _quantity(
        "depth",
        N_("depth"),
        "overburden, cover, depth of cover, burial depth, buried depth, depth H, overburden H, "
        "埋深, 埋深H, 埋藏深度, Überlagerung, Teufe",
        vague="H, z, 深度",
        unit="m",
        limits=(0.5, 12_000),
    ),
    _quantity(
        "unit_weight",
        N_("unit weight"),
        "γ, gamma, density, wet density, ρ, rho, specific weight, 重度, 容重, 密度, Wichte, Dichte",
        vague="weight, specific gravity, SG, 比重",
        unit="kN/m3",
        limits=(10, 60),
    ),
    _quantity(
        "k0",
        "k0",
        "Ko, lateral pressure coefficient, lateral stress coefficient, lateral stress ratio, "
        "horizontal stress ratio, σh/σv, σH/σv, 侧压力系数, 侧压系数, Seitendruckbeiwert",
        vague="k, λ, stress ratio, 应力比",
        limits=(0.1, 10),
    ),
    _quantity(
        "angle",
        N_("the angle to the axis"),
        "α, alpha, axis angle, angle to axis, angle to tunnel axis, angle to σH, angle with σH, "
        "angle between axis and σH, angle between tunnel axis and σH, angle between σH and axis, "
        "angle between σH and tunnel axis, angle of σH to axis, angle of axis to σH, "
        + ", ".join(
            f"{stress}{axis}夹角"
            for stress in ("", "与", "σH与", "主应力与", "最大主应力与", "最大水平主应力与")
            for axis in ("轴线", "洞轴", "洞轴线", "隧道轴线", "隧洞轴线")
        ),
        vague="angle, 夹角, 角度",
        unit="deg",
        limits=(-360, 360),
    ),
    _quantity(
        "axis_azimuth",
        N_("the azimuth of the axis"),
        "azimuth, bearing, axis azimuth, axis bearing, axis direction, drive azimuth, 方位角, "
        "轴线方位, 轴线方位角, 洞轴线方位, 洞轴线方位角, 轴线方向, 洞轴线方向, 轴线走向",
        unit="deg",
        limits=(-360, 360),
    ),
    _quantity(
        "stress_azimuth",
        N_("the azimuth of σH"),
        ", ".join(
            f"{stress} {direction}, {direction} of {stress}"
            for stress in ("σH", "SHmax", "stress", "最大水平主应力", "最大主应力", "主应力")
            for direction in ("azimuth", "direction", "orientation", "方向", "方位", "方位角")
        ),
        unit="deg",
        limits=(-360, 360),
    ),
    _quantity(
        "shape_factor",
        N_("the shape factor"),
        "形状系数, 洞形系数, Formfaktor",
        vague=_FACTORS,
        title=N_("σθ over that of a circle"),
        limits=(0.5, 2.5),
    ),
    _quantity(
        "concentration",
        N_("the stress concentration"),
        "σθ/σ1, σθ/σmax",
        vague=_FACTORS,
        title=N_("σθ over the largest in-situ stress"),
        limits=(1, 10),
    ),
    _quantity(
        "strength_stress_ratio",
        "σc/σmax",
        "σc/σ1, Rc/σmax, Rc/σ1, UCS/σmax, UCS/σ1, Rb/σm",
        vague="strength-stress ratio, strength to stress ratio, stress ratio, 强度应力比, 应力比",
        limits=(0.05, 1000),
    ),
    _quantity("radius", N_("radius"), "半径, 洞半径", unit="m", limits=(0.2, 50)),
    _quantity(
        "diameter",
        N_("diameter"),
        "span, 洞径, 直径, 跨度, 洞跨, Durchmesser",
        unit="m",
        limits=(0.4, 100),
    ),
    Input("shape", N_("shape"), headers=("section shape", "洞形", "断面形状", "断面形式", "形状")),
)
STRESSES = ("sigma_theta", *(each.name for each in SURVEY if each.unit == "MPa"))
AZIMUTHS = ("axis_azimuth", "stress_azimuth")
ALIASES = {"sigma_H": "sigma_hmax", "sigma_h": "sigma_hmin", "density": "unit_weight"}
"""Other names that `--column` takes."""
REFINEMENTS = ("unit_weight", "angle", "shape_factor", "concentration")
"""The stress at the wall can be derived without these, but then it is another."""
_BEARING = re.compile(r"(?P<pole>[NS])(?P<early>[EW]?)(?P<degrees>\d+(?:\.\d+)?)(?P<late>[EW]?)")
_COMPASS = str.maketrans("北南东西", "NSEW", "偏")
_CIRCLE = re.compile(r"(?:circle|circular|round|tbm|bored|圆|kreis|rund)(?!.*(?:arch|拱))")


def with_subscripts(header: str) -> str:
    """Spell out σH and σh in a header, so that they still differ once case is ignored."""
    subscript = (
        r"(σ|[Ss]igma|(?<![A-Za-z])[Ss]ig|(?<![A-Za-z])S)[_ ]?([Hh])(?![A-Za-z]|[_, ]?m(?:ax|in))"
    )
    return re.sub(subscript, lambda it: "σhmax" if it[2] == "H" else "σhmin", header)


def as_azimuths(cells: pd.Series) -> pd.Series:
    """Rewrite compass bearings as degrees clockwise from north. Other cells stay as they are.

    >>> as_azimuths(pd.Series(["N35E", "S20°W", "NW40", "NW320°", "72"])).tolist()
    ['35', '200', '320', '320', '72']
    """
    return cells.map({cell: _azimuth(cell) for cell in cells.unique()}).astype("str")


def _azimuth(cell: str) -> str:
    """Rewrite a bearing such as N35E as degrees from north. Other text stays as it is."""
    found = _BEARING.fullmatch(re.sub(r"[\s°º度]", "", cell).upper().translate(_COMPASS))
    if not found or bool(found["early"]) == bool(found["late"]):
        return cell
    degrees, quadrant = float(found["degrees"]), found["pole"] + (found["early"] or found["late"])
    if degrees > 90:  # NW320 is an azimuth already, with its quadrant.
        return f"{degrees:g}" if found["early"] else cell
    turns = {"NE": degrees, "SE": 180 - degrees, "SW": 180 + degrees, "NW": 360 - degrees}
    return f"{turns[quadrant]:g}"


def not_circles(shapes: pd.Series) -> Column:
    """Mark with 1 each row whose shape is given and is not a circle, else NaN."""
    kinds, names = pd.factorize(shapes)
    usual = [is_blank(name) or bool(_CIRCLE.match(key(name))) for name in names]
    return Column.exact(np.where(usual, np.nan, 1.0)[kinds])


def in_weight_units(column: Column) -> Column:
    """Convert densities or unit weights with no stated unit to kN/m³. Only one unit fits rock."""
    typical = np.nanmedian(column.values) if np.isfinite(column.values).any() else 27
    fitting = (size for size in WEIGHT.values() if 15 <= typical * size <= 50)
    return column.scaled(next(fitting, 1.0))
