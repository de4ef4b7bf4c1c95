"""What the reported run relies on, from what it logged: its members and its features."""

from collections.abc import Iterator

import pandas as pd

from experiments.report import charts, meanings, pictures
from experiments.report.runs import ReportedRun
from experiments.report.section import Section

PERMUTED = (
    "The rise in RPS on the held-out folds when one feature is replaced by a random training "
    "row's. Features that carry the same information share their importance, and a value near or "
    "below zero means that the feature did not help."
)
STACKED = (
    "A weight is the member's share of that model's coefficients or importances. The weights are "
    "equal if it has neither."
)


def sections(reported: ReportedRun) -> Iterator[Section]:
    """Give the weights of a pool's members, and the importance of each feature."""
    recipe = reported.recipe
    if len(recipe.members) > 1:
        weight = STACKED if recipe.meta else "A weight is the member's share of the answer."
        text = f"The answer comes from {meanings.fusion_in_words(recipe)}. {weight}"
        yield _bars("Fusion weights", text, pictures.weights(reported), "member", "weight", 2)
    importances = pictures.importances(reported)
    if len(importances):
        yield _bars("Permutation importance", PERMUTED, importances, "feature", "rise in RPS", 4)


def _bars(
    title: str, text: str, values: pd.Series, kind: str, measure: str, decimals: int
) -> Section:
    """Make a report section with a bar chart of the first values, and a table of all."""
    drawn = values.head(pictures.BARS_DRAWN)
    figure, (panel,) = charts.listed(len(drawn), width=6)
    charts.bars(panel, drawn, measure, f"{{:z.{decimals}f}}")
    table = values.rename_axis(kind).reset_index(name=measure)
    return Section(title, text, figure, table, decimals)
