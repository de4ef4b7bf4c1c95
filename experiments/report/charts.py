"""A section of the report, and the few kinds of picture that sections use."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from io import BytesIO
from itertools import cycle
from typing import Any

import matplotlib.style
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

GRADE_COLOURS = ("#7fb0cc", "#e6bf3c", "#ee8232", "#a31528")
COLOURS = {"published": "#1d2630", "reproduced": "#e07b24", "at a new site": "#1f6fb2"}
MARKERS = dict(zip(COLOURS, "osD", strict=True))
OTHER_COLOURS = ("#2a9d6f", "#8e5bb5", "#a31528", "#7d8894", "#c9a400", "#17becf")
ROW_INCHES = 0.21
STYLE: dict[Any, Any] = {
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e3e7eb",
    "legend.frameon": False,
    "svg.fonttype": "none",  # the browser's fonts, which have every script
    "svg.hashsalt": "rockburst",
    "text.parse_math": False,  # a user's $ stays a $
}


@dataclass(frozen=True, eq=False)
class Section:
    title: str
    text: str
    picture: bytes | None = None
    table: pd.DataFrame | None = None


@contextmanager
def style() -> Iterator[None]:
    with matplotlib.style.context(["default", STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


def panels(columns: int = 1, width: float = 10, height: float = 3, **options: Any) -> list[Axes]:
    figure = Figure((width, height), layout="constrained")
    return list(figure.subplots(ncols=columns, squeeze=False, **options).flat)


def listed(rows: int, columns: int = 1, width: float = 10) -> list[Axes]:
    """Panels that share a list of this many names down their side."""
    return panels(columns, width, 1.1 + ROW_INCHES * rows, sharey=True)


def svg(axes: Axes) -> bytes:
    figure, content = axes.get_figure(root=True), BytesIO()
    assert figure
    figure.savefig(content, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Type")))
    return content.getvalue()


def dots(axes: Axes, table: pd.DataFrame, label: str, legend: bool = True) -> Axes:
    """A line of the picture for each row, and a colour for each column."""
    others = cycle(zip(OTHER_COLOURS, "^v<>PX", strict=True))
    for name, values in table.items():
        colour, marker = (COLOURS[name], MARKERS[name]) if name in COLOURS else next(others)
        axes.plot(values.to_numpy(float), places(table), marker, c=colour, ms=5, label=name)
    axes.set_yticks(places(table), [_short(name) for name in table.index])
    axes.set(xlabel=label, ylim=(len(table) - 0.4, -0.6))
    axes.grid()
    if legend and len(table.columns) > 1 and (figure := axes.get_figure(root=True)):
        figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=7)
    return axes


def bars(axes: Axes, values: pd.Series, title: str) -> Axes:
    drawn = axes.barh(places(values), values, color=COLOURS["at a new site"])
    axes.bar_label(drawn, fmt="{:.2f}", padding=3)
    axes.set_yticks(places(values), [_short(name) for name in values.index])
    axes.set_title(title)
    axes.margins(x=0.15)
    axes.yaxis.set_inverted(True)
    return axes


def heatmap(axes: Axes, table: pd.DataFrame, spec: str, **colours: Any) -> Axes:
    mesh = axes.pcolormesh(table.to_numpy(float), **colours)
    for (row, column), value in np.ndenumerate(table.to_numpy(float)):
        dark = np.mean(mesh.to_rgba(np.array([value]))[0, :3]) < 0.5
        text = "" if np.isnan(value) else format(value, spec)
        axes.text(column + 0.5, row + 0.5, text, ha="center", va="center", c="w" if dark else "k")
    axes.set_xticks(places(table.columns) + 0.5, table.columns)
    axes.set_yticks(places(table) + 0.5, table.index)
    axes.yaxis.set_inverted(True)
    return axes


def places(rows: Any) -> np.ndarray:
    return np.arange(len(rows))


def _short(name: Any) -> str:
    return text if len(text := str(name)) <= 48 else f"{text[:26]}…{text[-21:]}"
