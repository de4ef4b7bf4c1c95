"""What the shown run relies on, from what it logged: its members and its features."""

from collections.abc import Iterator

import pandas as pd

from experiments.report import charts
from experiments.report.section import Section
from experiments.report.shown import Shown

FEATURES = 30
PERMUTED = (
    "The rise in RPS on the held-out folds when one feature is replaced by a random training "
    "row's. Features that carry the same information share their importance, and a value near or "
    "below zero means that the feature did not help."
)
STACKED = (
    "Each member's share of the meta-model's coefficients or importances. They are equal if it "
    "has neither."
)
SHARES = (
    "An earlier release logged this run, so these are its learners' own measures, as shares. "
    "Repeat its sweep for importances from permutation on held-out folds."
)


def sections(shown: Shown) -> Iterator[Section]:
    members = shown.recipe.members
    if len(members) > 1:
        names = [member.learner.name for member in members]
        weights = pd.Series({name: shown.metric(f"weight.{name}") for name in names})
        text = STACKED if shown.recipe.meta else "Each member's share of the final model's vote."
        yield _bars("Fusion weights", text, weights, "member", "weight", 2)
    values = {name: shown.metric(f"importance.{name}") for name in members[0].features}
    ranked = pd.Series(values).rename(shown.label).dropna().sort_values(ascending=False)
    if "task" in shown.entry.run.data.tags:
        yield _bars("Permutation importance", PERMUTED, ranked, "feature", "rise in RPS", 4)
    elif len(ranked):
        yield _bars("Feature importance", SHARES, ranked, "feature", "share", 2)


def _bars(
    title: str, text: str, values: pd.Series, kind: str, measure: str, decimals: int
) -> Section:
    figure, (panel,) = charts.listed(min(len(values), FEATURES), width=6)
    charts.bars(panel, values.head(FEATURES), measure, f"{{:z.{decimals}f}}")
    return Section(
        title, text, figure, values.rename_axis(kind).reset_index(name=measure), decimals
    )
