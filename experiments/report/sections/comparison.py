"""Several models side by side: the Friedman test, their ROC curves and their outside cases."""

from collections.abc import Iterator, Mapping
from itertools import islice

import pandas as pd

from experiments.report import charts
from experiments.report.multiple_tests import LEVEL, FriedmanTest, friedman_test
from experiments.report.runs import StoredRun
from experiments.report.section import Section
from experiments.report.sections.scores import mean_roc
from experiments.tracking.lookup import parsed, run_file
from experiments.tracking.outside_test import ANSWERS
from rockburst.task.text import some

Runs = Mapping[str, StoredRun]
"""The runs to compare, by the names that a reader sees. They were tested on the same cases."""
FRIEDMAN = "The Friedman test and critical differences"
OUTSIDE = "Each outside case against each model"
OUTSIDE_CASES_LISTED = 100
OUTSIDE_MODELS_LISTED = 8


def sections(runs: Runs) -> Iterator[Section]:
    """Give each comparison that these runs allow."""
    yield from _friedman(runs)
    if len(runs) > 1:
        yield _roc_curves(dict(islice(runs.items(), len(charts.LINE_COLOURS))))
    yield from _outside_cases(runs)


def rps_by_site(runs: Runs) -> pd.DataFrame:
    """Tabulate each run's RPS (columns) at each site at which all were tested (rows)."""
    columns = {}
    for name, run in runs.items():
        seeds = pd.concat(run.store.read_table(each, "sites.json") for each in run.entry.runs)
        columns[name] = seeds.groupby("site")["rps"].mean()
    return pd.DataFrame(columns).dropna()


def _friedman(runs: Runs) -> Iterator[Section]:
    """Yield the Friedman test and its diagram, given three or more runs and two sites."""
    if len(runs) < 3:
        return
    losses = rps_by_site(runs)
    if len(losses) < 2:
        return
    from scikit_posthocs import critical_difference_diagram

    test = friedman_test(losses)
    ranks = test.mean_ranks.sort_values()
    figure, (panel,) = charts.panels(height=1.5 + 0.27 * len(ranks))
    # Shortened names need not be unique, so each label starts with its place in the table.
    labels = {name: f"{place}. {charts.short(name)}" for place, name in enumerate(ranks.index, 1)}
    critical_difference_diagram(
        ranks.rename(labels),
        test.pairwise_p.rename(index=labels, columns=labels),
        cd=test.critical_difference,
        alpha=LEVEL,
        ax=panel,
        left_only=True,
        label_fmt_left="{label} ({rank:.2f}) ",
        elbow_props={"color": charts.BLUE, "lw": 1},
    )
    panel.spines["top"].set_visible(True)
    panel.tick_params("x", pad=24)  # The bar of the critical difference lies below the numbers.
    figure.suptitle("mean rank (1 is best)", size="medium")
    table = pd.DataFrame(
        {"mean rank": ranks, "p against the first (Nemenyi)": test.pairwise_p[ranks.index[0]]},
        ranks.index,
    )
    unit = "site" if next(iter(runs.values())).split == "site" else "group"
    yield Section(FRIEDMAN, _verdict(test, unit), figure, table.reset_index(names="model"))


def _verdict(test: FriedmanTest, unit: str) -> str:
    """Say what the Friedman test found, and how to read its diagram."""
    ranks = test.mean_ranks.sort_values()
    best = ranks.index[0]
    beaten = [name for name in ranks.index if test.pairwise_p.at[name, best] < LEVEL]
    result = f"χ² = {test.statistic:.1f}, {len(ranks) - 1} degrees of freedom, p = {test.p:.2g}"
    if test.p >= LEVEL:
        found = f"The Friedman test finds no difference among these models ({result})."
    else:
        found = (
            f"The Friedman test finds that these models differ ({result}). {best} has the best "
            f"mean rank, and Nemenyi's test sets it apart from {some(beaten, most=5) or 'none'}."
        )
    return (
        f"{found}\nThe {len(ranks)} models are ranked by RPS at each of {test.sites:,} {unit}s. "
        "A bar in the diagram joins models whose mean ranks are within the critical difference "
        f"(CD) of {test.critical_difference:.2f}, which the test cannot tell apart at the "
        f"{LEVEL:.0%} level. Each {unit} counts once, however many cases it has, so the order can "
        "differ from the leaderboard's."
    )


def _roc_curves(runs: Runs) -> Section:
    """Draw several models' ROC curves together, by grade, and tabulate their areas."""
    grades = next(iter(runs.values())).task.grade_names
    # With two grades, the milder one's curve is only the mirror image of the other's.
    levels = [1] if len(grades) == 2 else list(range(len(grades)))
    height = (2.3 if len(levels) > 1 else 4.2) + 0.12 * len(runs)
    width = charts.PAGE_INCHES if len(levels) > 1 else 5
    figure, panels = charts.panels(len(levels), width, height, sharex=True, sharey=True)
    areas: dict[str, dict[str, float]] = {name: {} for name in runs}
    for (name, run), colour in zip(runs.items(), charts.LINE_COLOURS, strict=False):
        forecasts = [run.forecasts(test) for test in run.tests]
        for level, panel in zip(levels, panels, strict=True):
            curve, area = mean_roc(forecasts, level)
            panel.plot(curve, c=colour, lw=1, label=charts.short(name))
            areas[name][f"AUC of {grades[level]}"] = area
    for level, panel in zip(levels, panels, strict=True):
        panel.axline((0, 0), (1, 1), c="k", lw=0.6)
        panel.set(title=grades[level], xlabel="false positive rate")
    panels[0].set_ylabel("true positive rate")
    charts.legend(figure, panels[0])
    text = (
        f"How well each of {len(runs)} models tells one grade from all the others, on held-out "
        "cases. A curve nearer the top left corner is better. The area under it (AUC) is 0.5 for "
        "guessing and 1 for a perfect order."
    )
    table = pd.DataFrame(areas).T.reset_index(names="model")
    return Section("ROC curves of several models", text, figure, table)


def _outside_cases(runs: Runs) -> Iterator[Section]:
    """Set the observed grade of each case of `data.test` against each model's most likely grade."""
    tested = {name: run for name, run in runs.items() if "test_hash" in run.entry.run.data.tags}
    if not tested:
        return
    tags = next(iter(tested.values())).entry.run.data.tags
    answers = {}
    for name, run in tested.items():
        stored = parsed(run_file(run.store, run.entry.run, ANSWERS))
        if stored and run.entry.run.data.tags["test_hash"] == tags["test_hash"]:
            answers[name] = pd.DataFrame(**stored)
    if not answers:
        return
    cases = next(iter(answers.values()))[["row", "seen", "observed"]]
    data = cases.join(pd.DataFrame({name: table["grade"] for name, table in answers.items()}))

    table = cases.assign(seen=cases["seen"].map({True: "yes", False: "no"}))
    legend = []
    for number, name in enumerate(list(answers)[:OUTSIDE_MODELS_LISTED], start=1):
        right = data[name] == data["observed"]
        table[f"model {number}"] = data[name].mask(right, data[name] + " ✓")
        new = right[~data["seen"]]
        legend.append(f"Model {number}, {name}: right for {new.sum():,} of {len(new):,} new cases.")
    text = [
        f"The observed grade of each case in {tags['test_file']}, and the most likely grade of "
        "each final model, with a tick where they agree. A case is seen if it, or its rock, is "
        "among the training cases. Only the other cases are new, and test a model."
    ]
    if len(table) > OUTSIDE_CASES_LISTED:
        text.append(f"These are the first {OUTSIDE_CASES_LISTED} of {len(table):,} cases.")
    table = table.head(OUTSIDE_CASES_LISTED)
    yield Section(OUTSIDE, "\n".join([" ".join(text), *legend]), table=table, data=data)
