"""What a column's header means: a quantity of this field, and its unit."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

from rockburst.errors import UserError

MEGAPASCALS = {
    "MPa": 1.0,
    "N/mm2": 1.0,
    "MN/m2": 1.0,
    "kPa": 1e-3,
    "kN/m2": 1e-3,
    "GPa": 1e3,
    "Pa": 1e-6,
    "N/m2": 1e-6,
    "psi": 6.894757293168e-3,
    "ksi": 6.894757293168,
    "psf": 4.788025898e-5,
    "tsf": 0.09576051796,
    "bar": 0.1,
    "kgf/cm2": 0.0980665,
    "kg/cm2": 0.0980665,
    "t/m2": 0.00980665,
}
STRESSES = ("sigma_theta", "sigma_c", "sigma_t", "sigma_1", "sigma_3")

# Patterns for a header after `_key`. A header may string several together, as name and symbol.
_THETA = "σθ(?:max)?|mts|(?:max|maximum)?(?:tangential|hoop)stress|(?:围岩|洞壁)?(?:最大)?切向应力"
_C = "σci?|ucs|rc|(?:uniaxial|unconfined)?compressivestrength|(?:岩石)?(?:的)?(?:单轴)?抗压强度"
_T = "σt|uts|bts|rt|(?:uniaxial|brazilian)?tensilestrength|(?:岩石)?(?:的)?(?:单轴)?抗拉强度"
_OF_ROCK = "(?:of(?:the)?(?:surrounding|intact)?rock)?"
NAMES = {
    "sigma_theta": _THETA,
    "sigma_c": _C,
    "sigma_t": _T,
    "wet": "wet|eei|(?:elastic)?(?:strain)?energy(?:storage)?index"
    "|(?:岩石)?弹性(?:应变|变形)?能量?指[数标]",
    "stress_ratio": f"(?:{_THETA})/(?:{_C})|scf|stress(?:ratio|concentrationfactor)"
    "|应力(?:集中)?系数|应力比",
    "brittleness": f"(?:{_C})/(?:{_T})|b1|brittleness(?:ratio|index)?|(?:岩石)?脆性[系指]数",
    "sigma_1": "σ1|(?:major|max|maximum)principalstress|最大主应力",
    "sigma_3": "σ3|(?:minor|min|minimum)principalstress|最小主应力",
    "grade": "(?:actual|observed|measured)?(?:rockburst)?(?:grade|level|class|intensity)|mr"
    "|(?:实际)?(?:岩爆)?(?:烈度)?(?:等级|级别|分级)|岩爆烈度",
    "site": "(?:site|project|mine|tunnel)(?:name)?|(?:工程|项目|矿山|隧道)(?:名称)?",
    "chainage": "(?:start|from)?(?:chainage|station|mileage)(?:start|from)?(?:/?(?:k?m|ft))?"
    "|(?:起点|起始|起止)?(?:里程|桩号)(?:/?k?m)?",
}
OPTION = "--column NAME=HEADER (in a sweep, data.columns)"
_UNITS = {unit.casefold(): unit for unit in MEGAPASCALS} | {"兆帕": "MPa", "千帕": "kPa"}
_UNIT = "|".join(_UNITS)


@dataclass(frozen=True)
class Meaning:
    name: str
    unit: str | None = None
    chosen: bool = False
    """Whether the user named this column."""


def meaning(header: str, chosen: Mapping[str, Meaning]) -> Meaning | None:
    header = header[:200]
    if choice := chosen.get(_key(header)):
        return Meaning(choice.name, choice.unit or unit_in(header), chosen=True)
    return _recognise(header)


def choices(columns: Mapping[str, str]) -> dict[str, Meaning]:
    """What `--column` says, by header. Our name may stand on either side, and carry a unit."""
    chosen = {}
    for pair in columns.items():
        ours, header = map(str, pair if str(pair[0]).split("/")[0] in NAMES else pair[::-1])
        name, _, unit = ours.partition("/")
        if name not in NAMES:
            raise UserError(f"In {OPTION}, {header!r} is no NAME. Use one of {', '.join(NAMES)}.")
        if unit and unit.casefold() not in _UNITS:
            raise UserError(f"In {OPTION}, {unit!r} is not one of {', '.join(MEGAPASCALS)}.")
        if _key(header) in chosen:
            raise UserError(f"In {OPTION}, {header!r} is given twice.")
        chosen[_key(header)] = Meaning(name, _UNITS.get(unit.casefold()))
    return chosen


def units_in(remark: str) -> list[str]:
    """The units that a remark sets, as in "in psi" or "(kPa)". That of "30 GPa" sets nothing."""
    found = re.findall(rf"(?:^|[^\d\sa-z]|[a-z]\s)\s*({_UNIT})(?![a-z])", _folded(remark))
    return [_UNITS[unit] for unit in found]


def unit_in(text: str) -> str | None:
    """The unit of stress that a text names as a word of its own."""
    found = re.search(rf"(?<![a-z])({_UNIT})(?![a-z])", _folded(text))
    return _UNITS[found[1]] if found else None


@cache
def _recognise(header: str) -> Meaning | None:
    key = _key(header)
    for name, pattern in NAMES.items():
        unit = f"(?:(?:/|in)?({_UNIT}))?" if name in STRESSES else "()"
        if found := re.fullmatch(f"(?:{pattern}){{1,3}}{_OF_ROCK}{unit}", key):
            return Meaning(name, _UNITS.get(found[1]))
    return None


def _key(header: str) -> str:
    """A header without what varies between writers: case, spaces, brackets, Greek or its name."""
    key = re.sub(r"[\s_\-–()\[\]{}$\\.,:*\u200b\ufeff【】]", "", _folded(header))
    return key.replace("sigma", "σ").replace("theta", "θ")


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().replace("^", "")
