"""The stress field of a project, from its sheet of measurements by depth."""

from dataclasses import dataclass

import numpy as np

from rockburst.errors import UserError
from rockburst.mechanics.stress_lines import StressLine, mean_azimuth
from rockburst.mechanics.stresses import USUAL_WEIGHT, vertical_stress
from rockburst.mechanics.survey import AZIMUTHS, STRESSES
from rockburst.tables.quantities import Quantities
from rockburst.task.cells.columns import Column
from rockburst.task.language import _
from rockburst.task.remarks import row_list

_WRONG_UNIT = 3
_BOUNDED_BY = {"sigma_hmin": "sigma_hmax", "sigma_3": "sigma_1"}


@dataclass(frozen=True, eq=False)
class StressField:
    """A fitted line for each measured stress, and the azimuth of σH if that is known."""

    lines: list[StressLine]
    azimuth: float | None
    warnings: list[str]
    notes: list[str]

    def at(self, depths: np.ndarray) -> dict[str, Column]:
        """Give each stress at these depths, and the azimuth, by the name of the quantity."""
        stresses = {line.name: line.at(depths) for line in self.lines}
        for minor, major in _BOUNDED_BY.items():
            if minor in stresses and major in stresses:
                # Two lines may cross beyond the measurements.
                pair = stresses[minor], stresses[major]
                stresses[minor], stresses[major] = np.minimum(*pair), np.maximum(*pair)
        if self.azimuth is not None:
            stresses["stress_azimuth"] = np.full(len(depths), self.azimuth)
        return {name: Column.exact(values) for name, values in stresses.items()}


def fit_field(measured: Quantities) -> StressField:
    """Fit a line to each stress in a sheet of measurements, and average their directions."""
    layout, columns = measured.layout, measured.columns
    title, blank = layout.sheet.title, Column.blank(len(layout.cells))
    depths = np.where(layout.ragged == "", columns.get("depth", blank).values, np.nan)
    names = [name for name in STRESSES if name in columns and name != "sigma_theta"]
    lines, notes, left_out = [], [], np.isnan(depths)
    for name in names:
        known = ~np.isnan(depths + columns[name].values)
        left_out[list(columns[name].faults)] = True
        if known.any():
            symbol = _(layout.quantities[name].label)
            lines.append(StressLine.fit(name, symbol, depths[known], columns[name].values[known]))
            notes.append(_about(lines[-1]))
    if not lines:
        problem = _("{file} has no row with both a depth and an in-situ stress.")
        raise UserError(problem.format(file=title))

    _check_vertical_stress(lines, title)

    # On this sheet, a bare "Azimuth" is that of the stress.
    directions = columns.get(AZIMUTHS[1]) or columns.get(AZIMUTHS[0]) or blank
    left_out[list(directions.faults)] = True
    given = directions.values[~np.isnan(directions.values)]
    azimuth = mean_azimuth(given) if len(given) else None
    if azimuth is not None:
        notes.append(_("The mean azimuth of σH is {azimuth:g}°.").format(azimuth=azimuth))
    elif len(given):
        notes.append(_("The directions of σH scatter too widely to be used."))
    warning = _("Left out of {file}, for a wrong value or a missing depth: {rows}.")
    rows = layout.cells.index.to_numpy()[left_out]
    warnings = [warning.format(file=title, rows=row_list(rows))] if len(rows) else []
    return StressField(lines, azimuth, warnings, notes)


def _check_vertical_stress(lines: list[StressLine], title: str) -> None:
    """Refuse measurements whose σv is not that of their depth, as when a unit is wrong."""
    for line in lines:
        ratio = np.median(line.stresses / vertical_stress(line.depths, USUAL_WEIGHT))
        if line.name == "sigma_v" and not 1 / _WRONG_UNIT < ratio < _WRONG_UNIT:
            problem = _(
                "In {file}, σv is {ratio:.2g} times the weight of the rock above. Check the units "
                "of the depths and the stresses."
            )
            raise UserError(problem.format(file=title, ratio=ratio))


def _about(line: StressLine) -> str:
    """Write a note with the equation of a stress against depth, and how it was fitted."""
    if line.proportional:
        note = _(
            "{equation}, in MPa at z metres deep. Its measurements show no rise with depth, so "
            "it is taken as proportional to depth."
        )
    else:
        note = _(
            "{equation}, in MPa at z metres deep, fitted to {count} measurements from "
            "{shallowest:,.0f} to {deepest:,.0f} m."
        )
    return note.format(
        equation=line.equation,
        count=len(line.depths),
        shallowest=line.depths.min(),
        deepest=line.depths.max(),
    )
