"""The few kinds of picture that the report's sections use."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from itertools import cycle
from math import ceil
from typing import Any

import matplotlib.style
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.font_manager import get_font_names
from matplotlib.layout_engine import ConstrainedLayoutEngine

BLUE, GREY = "#1f6fb2", "#7d8894"
GRADE_COLOURS = ("#7fb0cc", "#e6bf3c", "#ee8232", "#a31528")
COLOURS = {"published": "#1d2630", "reproduced": "#e07b24", "at a new site": BLUE}
MARKERS = dict(zip(COLOURS, "osD", strict=True))
OTHER_COLOURS = ("#2a9d6f", "#8e5bb5", "#a31528", GREY, "#c9a400", "#17becf")
LINE_COLOURS = (BLUE, "#e07b24", *OTHER_COLOURS)
PAGE_INCHES = 8
"""The widest figure. Its text is still legible when it is shrunk to the width of A4."""
ROW_INCHES = 0.21
CHARACTERS_PER_INCH = 13
CHINESE_FONTS = ("Noto Sans CJK SC", "Noto Sans CJK JP", "Microsoft YaHei", "PingFang SC", "SimHei")
MISSING_GLYPH = "Glyph .* missing from font"
STYLE: dict[Any, Any] = {
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e3e7eb",
    "legend.frameon": False,
    "pdf.fonttype": 42,  # TrueType: journals refuse the default, Type 3
    "svg.fonttype": "none",  # the viewer's fonts, which have every script
    "svg.hashsalt": "rockburst",
    "text.parse_math": False,  # a user's $ stays a $
}
UNDATED: dict[str, Any] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "png": {}}
"""For each format, the metadata that makes the same figure give the same file."""


@contextmanager
def style() -> Iterator[None]:
    """Apply the report's fonts and colours. Figures must be both drawn and saved inside this."""
    fonts = ["sans-serif", *sorted(set(CHINESE_FONTS) & set(get_font_names()))]
    settings = STYLE | {"font.family": fonts}
    with matplotlib.style.context(["default", settings]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", MISSING_GLYPH)
        yield


def saved(figure: Figure, form: str) -> bytes:
    """Give the bytes of a figure as `svg`, `pdf` or `png`."""
    # Laid out once for all formats. savefig would draw the whole figure twice for each.
    layout = figure.get_layout_engine()
    if isinstance(layout, ConstrainedLayoutEngine):
        layout.execute(figure)
    figure.set_layout_engine(None)
    content = BytesIO()
    figure.savefig(content, format=form, dpi=300, metadata=UNDATED[form])
    return content.getvalue()


def panels(
    count: int = 1, width: float = PAGE_INCHES, height: float = 3, **options: Any
) -> tuple[Figure, list[Axes]]:
    """Make a figure with this many panels, in rows of up to four, and no wider than a page.

    `width` and `height` are in inches, and `height` is one row's.
    """
    rows = ceil(count / 4)
    figure = Figure((min(width, PAGE_INCHES), height * rows), layout="constrained")
    axes = list(figure.subplots(rows, ceil(count / rows), squeeze=False, **options).flat)
    for spare in axes[count:]:
        spare.remove()
    return figure, axes[:count]


def listed(rows: int, count: int = 1, width: float = PAGE_INCHES) -> tuple[Figure, list[Axes]]:
    """Make panels that share a list of this many names down their side."""
    return panels(count, width, 1.1 + ROW_INCHES * rows, sharey=True)


def legend(figure: Figure, axes: Axes) -> None:
    """Put the legend of one panel above the whole figure."""
    marks, labels = axes.get_legend_handles_labels()
    fitting = CHARACTERS_PER_INCH * figure.get_figwidth() // (max(map(len, labels), default=0) + 8)
    figure.legend(marks, labels, loc="outside upper center", ncols=max(int(fitting), 1))


def grade_colours(grades: int) -> np.ndarray:
    """Give a colour to each of this many grades, from the mildest to the worst."""
    return LinearSegmentedColormap.from_list("", GRADE_COLOURS)(np.linspace(0, 1, grades))


def name_rows(axes: Axes, names: Any) -> None:
    """Write names down the side of a panel, the first at the top."""
    axes.set_yticks(places(names), [short(name) for name in names])
    axes.set_ylim(len(names) - 0.4, -0.6)


def dots(axes: Axes, table: pd.DataFrame, label: str) -> None:
    """Draw a table as dots, with a line for each row and a colour for each column."""
    others = cycle(zip(OTHER_COLOURS, "^v<>PX", strict=True))
    for name, values in table.items():
        colour, marker = (COLOURS[name], MARKERS[name]) if name in COLOURS else next(others)
        axes.plot(values.to_numpy(float), places(table), marker, c=colour, ms=5, label=name)
    name_rows(axes, table.index)
    axes.set_xlabel(label)
    axes.grid()


def bars(axes: Axes, values: pd.Series, label: str, number_format: str = "{:.2f}") -> None:
    """Draw a horizontal bar for each value, with the number at its end."""
    axes.bar_label(axes.barh(places(values), values, color=BLUE), fmt=number_format, padding=3)
    name_rows(axes, values.index)
    axes.set_xlabel(label)
    axes.margins(x=0.2)


def heatmap(axes: Axes, table: pd.DataFrame, number_format: str, **colours: Any) -> None:
    """Draw a table as coloured cells, each with its number."""
    mesh = axes.pcolormesh(table.to_numpy(float), **colours)
    for (row, column), value in np.ndenumerate(table.to_numpy(float)):
        dark = np.mean(mesh.to_rgba(np.array([value]))[0, :3]) < 0.5
        text = "" if np.isnan(value) else format(value, number_format)
        axes.text(column + 0.5, row + 0.5, text, ha="center", va="center", c="w" if dark else "k")
    name_columns(axes, table.columns, offset=0.5)
    axes.set_yticks(places(table) + 0.5, [short(name) for name in table.index])
    axes.yaxis.set_inverted(True)


def name_columns(axes: Axes, names: Any, offset: float = 0) -> None:
    """Write names along the bottom of a panel, slanted if they would run into each other."""
    names = [short(name) for name in names]
    slant: dict[str, Any] = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"}
    crowded = len(names) * max(map(len, names), default=0) > 24
    axes.set_xticks(places(names) + offset, names, **(slant if crowded else {}))


def places(rows: Any) -> np.ndarray:
    """Give the positions 0, 1, 2… at which these rows are drawn."""
    return np.arange(len(rows))


def short(name: Any) -> str:
    """Cut the middle out of a name that is too long for a figure."""
    text = str(name)
    return text if len(text) <= 48 else f"{text[:26]}…{text[-21:]}"
