"""The units that a table may state, by what they measure."""

from rockburst.task.spelling import key

GRAVITY = 9.81
STRESS = {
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
LENGTH = {"m": 1.0, "km": 1e3, "cm": 1e-2, "mm": 1e-3, "ft": 0.3048}
WEIGHT = {
    "kN/m3": 1.0,
    "MN/m3": 1e3,
    "MPa/m": 1e3,
    "N/m3": 1e-3,
    "t/m3": GRAVITY,
    "g/cm3": GRAVITY,
    "kg/m3": GRAVITY / 1e3,
    "pcf": 0.157087464,
}
"""A density counts as the weight that it has."""
ANGLE = {"deg": 1.0, "rad": 57.29577951308232}
SPELLINGS = {unit: unit for kind in (STRESS, LENGTH, WEIGHT, ANGLE) for unit in kind} | {
    **{"兆帕": "MPa", "千帕": "kPa", "吉帕": "GPa", "米": "m", "千米": "km", "公里": "km"},
    **{"megapascals": "MPa", "kilopascals": "kPa", "gigapascals": "GPa", "pascals": "Pa"},
    **{"metres": "m", "meters": "m", "feet": "ft", "lb/in2": "psi", "lb/ft3": "pcf"},
    **{"kN·m-3": "kN/m3", "kg·m-3": "kg/m3", "g·cm-3": "g/cm3", "t·m-3": "t/m3"},
    **{"degrees": "deg", "度": "deg", "bars": "bar"},
}
BY_KEY = {key(spelling): unit for spelling, unit in SPELLINGS.items()}


def alike(unit: str) -> dict[str, float]:
    """List the units that can be converted to this one, each with its size in it."""
    for kind in (STRESS, LENGTH, WEIGHT, ANGLE):
        if unit in kind:
            return {other: size / kind[unit] for other, size in kind.items()}
    return {unit: 1.0} if unit else {}
