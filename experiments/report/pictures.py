"""The pictures of one run that need only what it logged. A sweep gives them to its winner's run."""

import pandas as pd
from matplotlib.axes import Axes
from mlflow.entities import Run

from experiments.report import charts
from experiments.report.runs import StoredRun
from experiments.selection.ranking import Entry
from experiments.tracking.store import Store
from rockburst.learning.scores import confusion

BARS_DRAWN = 30


def one_figure(store: Store, logged: Run) -> bytes:
    """Draw a run's confusion matrix, importances and fusion weights side by side, as SVG."""
    run = StoredRun(store, Entry([logged]))
    bars = {"Permutation importance": (importances(run), "rise in RPS", "{:z.4f}")}
    if len(run.recipe.members) > 1:
        bars["Fusion weights"] = weights(run), "weight", "{:z.2f}"
    with charts.style():
        figure, (first, *others) = charts.panels(1 + len(bars))
        figure.set_size_inches(4.6 * (1 + len(bars)), 3.6)
        # Fixed margins take a third of the time that fitting them to the labels does.
        figure.set_layout_engine(None)
        figure.subplots_adjust(left=0.12, right=0.98, bottom=0.25, wspace=0.6)
        draw_confusion(first, run)
        first.set_title("Confusion matrix on held-out cases")
        for panel, (title, (values, measure, number_format)) in zip(
            others, bars.items(), strict=True
        ):
            charts.bars(panel, values.head(BARS_DRAWN), measure, number_format)
            panel.set_title(title)
        return charts.saved(figure, "svg")


def draw_confusion(panel: Axes, run: StoredRun) -> None:
    """Draw how often each true grade was given each most likely grade, over all the run's tests."""
    grades, pooled = list(run.task.grade_names), pd.concat(run.tests)
    counts = confusion(pooled["truth"].to_numpy(), pooled["grade"].to_numpy(), len(grades))
    charts.heatmap(panel, pd.DataFrame(counts, grades, grades), ".0f", cmap="Blues")
    panel.set(xlabel="most likely grade", ylabel="true grade")


def importances(run: StoredRun) -> pd.Series:
    """Give each feature's logged importance by its label, the largest first."""
    values = {name: run.metric(f"importance.{name}") for name in run.recipe.members[0].features}
    return pd.Series(values).rename(run.label).dropna().sort_values(ascending=False)


def weights(run: StoredRun) -> pd.Series:
    """Give each member's weight in the final model, by its name."""
    names = [member.learner.name for member in run.recipe.members]
    return pd.Series({name: run.metric(f"weight.{name}") for name in names})
