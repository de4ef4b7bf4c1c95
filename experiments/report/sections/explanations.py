"""The figures of SHAP values and partial dependence, for the model of the reported run."""

from collections.abc import Iterator
from importlib.util import find_spec

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes

from experiments.report import charts
from experiments.report.attribution import BACKGROUND, Attribution
from experiments.report.runs import ReportedRun
from experiments.report.section import Section

INPUTS = 12
"""A model with more inputs draws those that matter most."""
SHIFT = "SHAP value (grades)"
NO_SHAP = "These figures need the shap library. In the clone, run pip install -e '.[explain]'."


def sections(reported: ReportedRun) -> Iterator[Section]:
    """Load the run's model, and draw how its answers depend on its inputs."""
    attribution = Attribution(reported.load_model())
    if find_spec("shap"):
        yield from _shap(reported, attribution)
    else:
        yield Section("SHAP summary and dependence", NO_SHAP)
    yield _partial_dependence(reported, attribution)


def _shap(reported: ReportedRun, attribution: Attribution) -> Iterator[Section]:
    """Yield the SHAP summary and dependence plots: how inputs move the expected grade."""
    values, used = attribution.shap_values(), attribution.model.used
    grades = reported.task.grade_names
    shifts = pd.DataFrame(values @ np.arange(len(grades)), columns=list(used))
    sizes = pd.DataFrame(np.abs(values).mean(axis=0), used, list(reported.task.probability_names))
    sizes.insert(0, "expected grade", shifts.abs().mean())
    sizes = sizes.sort_values("expected grade", ascending=False)
    names = sizes.index[:INPUTS]

    figure, (panel,) = charts.panels(width=7, height=1.2 + 0.45 * len(names))
    jitter = np.random.default_rng(0).uniform(-0.25, 0.25, len(shifts))
    for place, name in enumerate(names):
        ranks = pd.Series(attribution.measured(name)).rank(pct=True)
        colours = colormaps["coolwarm"].with_extremes(bad=charts.GREY)(ranks.to_numpy())
        colour = charts.GREY if reported.task.is_category(name) else colours
        panel.scatter(shifts[name], place + jitter, s=12, c=colour)
    key = panel.scatter([], [], c=[], cmap="coolwarm", vmin=0, vmax=1)
    figure.colorbar(key, label="the input").set_ticks([0, 1], labels=["low", "high"])
    charts.name_rows(panel, [reported.label(name) for name in names])
    panel.axvline(0, c="k", lw=0.6)
    panel.set_xlabel(SHIFT)
    text = (
        f"How far each measured input moves the final model's expected grade, for {len(shifts)} of "
        f"its training cases, from the mean over {min(BACKGROUND, len(shifts))} of them. The table "
        "has the mean size of those moves, and of the moves in each grade's probability. A grey "
        "dot is a category, or a value that was not measured."
    )
    table = sizes.rename(reported.label).rename_axis("input").reset_index()
    yield Section("SHAP summary", text, figure, table)

    figure, panels = charts.panels(len(names), 1.5 + 2.5 * len(names), 2.6, sharey=True)
    for panel, name in zip(panels, names, strict=True):
        places = _places(panel, reported, name, attribution.measured(name))
        panel.scatter(places, shifts[name], s=10, color=charts.BLUE)
        panel.axhline(0, c="k", lw=0.6)
    figure.supylabel(SHIFT, size="medium")
    text = (
        "The same against each input's measured values. Their spread comes from the other inputs."
    )
    yield Section("SHAP dependence", text, figure)


def _partial_dependence(reported: ReportedRun, attribution: Attribution) -> Section:
    """Draw each grade's mean probability as each of the most telling inputs is varied."""
    curves = {name: attribution.partial_dependence(name) for name in attribution.model.used}
    spans = pd.Series({name: (c.max() - c.min()).sum() for name, c in curves.items()})
    names = spans.nlargest(INPUTS).index
    figure, panels = charts.panels(len(names), 1.5 + 2.5 * len(names), 2.8, sharey=True)
    colours = charts.grade_colours(len(reported.task.grades))
    for panel, name in zip(panels, names, strict=True):
        places = _places(panel, reported, name, curves[name].index.to_numpy())
        form = "o" if reported.task.is_category(name) else ".-"
        for (grade, chances), colour in zip(curves[name].items(), colours, strict=True):
            panel.plot(places, chances.to_numpy(), form, c=colour, ms=4, label=grade)
    figure.supylabel("mean probability", size="medium")
    charts.legend(figure, panels[0])
    text = (
        f"The final model's mean probabilities when {len(attribution.inputs)} of its training "
        "cases are all given one value of an input, from the 5th to the 95th percentile of its "
        "measured values. Like SHAP values, this describes the model and not the rock, and some of "
        "its cases cannot exist."
    )
    return Section("Partial dependence", text, figure)


def _places(panel: Axes, reported: ReportedRun, name: str, values: np.ndarray) -> np.ndarray:
    """Label the panel's bottom with an input, and give the places of these values along it."""
    panel.set_xlabel(charts.short(reported.label(name)))
    if not reported.task.is_category(name):
        return values
    places, kinds = pd.factorize(values, sort=True, use_na_sentinel=False)
    known = reported.task.inputs[reported.task.input_names.index(name)].categories
    charts.name_columns(panel, [known[int(kind)] if kind >= 0 else "(blank)" for kind in kinds])
    return places
