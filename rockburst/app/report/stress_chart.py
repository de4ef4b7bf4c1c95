"""The geometry of the page's figures of stress against depth."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from rockburst.mechanics.stress_lines import FAR_DEEPER, StressLine
from rockburst.tables.table import Table


@dataclass(frozen=True)
class StressChart:
    """One fitted line with its measurements. Positions are percentages of the plot's sides.

    Stress grows to the right and depth downwards, as in a borehole's log.

    Attributes:
        line: The line that is drawn.
        points: Each measurement's position, depth and stress.
        ends: Where the line is at the surface and at the foot of the plot.
        measured: Where it is at the shallowest and at the deepest measurement.
        far: The height below which the cover is far beyond the measurements, if any is.
        stress_ticks, depth_ticks: Each tick's position and value.
    """

    line: StressLine
    points: list[tuple[float, float, float, float]]
    ends: list[tuple[float, float]]
    measured: list[tuple[float, float]]
    far: float | None
    stress_ticks: list[tuple[float, float]]
    depth_ticks: list[tuple[float, float]]

    @classmethod
    def of(cls, line: StressLine, depths: np.ndarray, stresses: np.ndarray, cover: float) -> Self:
        """Lay out a line on axes with these ticks, for a tunnel whose greatest cover is given."""

        def position(depth: float, stress: float) -> tuple[float, float]:
            return round(100 * stress / stresses[-1], 2), round(100 * depth / depths[-1], 2)

        def on_line(*at: float) -> list[tuple[float, float]]:
            return list(map(position, at, line.at(np.array(at)), strict=True))

        far = FAR_DEEPER * line.depths.max()
        return cls(
            line,
            [(*position(*each), *each) for each in zip(line.depths, line.stresses, strict=True)],
            on_line(0, depths[-1]),
            on_line(line.depths.min(), line.depths.max()),
            position(far, 0)[1] if cover > far else None,
            [(position(0, stress)[0], stress) for stress in stresses],
            [(position(depth, 0)[1], depth) for depth in depths],
        )


def stress_charts(table: Table) -> list[StressChart]:
    """Lay out each of a project's lines, on the same axes, down to its greatest cover."""
    lines = table.stress_lines
    if not lines or table.cover is None:
        return []
    cover = np.nanmax(table.cover, initial=0)
    depths = _ticks(max(cover, *(line.depths.max() for line in lines)))
    stresses = _ticks(max(max(*line.stresses, *line.at(depths)) for line in lines))
    return [StressChart.of(line, depths, stresses, cover) for line in lines]


def _ticks(largest: float) -> np.ndarray:
    """Choose an axis's ticks: up to five round steps from zero that reach this value."""
    steps = 10 ** np.floor(np.log10(largest / 5)) * np.array([1, 2, 5, 10])
    step = steps[steps >= largest / 5][0]
    return step * np.arange(np.ceil(largest / step) + 1)
