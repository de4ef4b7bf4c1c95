"""Curves from what a sweep logged: the scores after a site's own cases, and each search."""

import re
from collections.abc import Iterator

import pandas as pd

from experiments.report import charts
from experiments.report.section import Section
from experiments.report.shown import Shown
from experiments.selection.ranking import Entry
from experiments.tracking.lookup import parsed, run_file
from rockburst.learning.scores import LOWER_IS_BETTER

RIVALS = 5
"""How many of the board's best recipes are drawn beside the shown one."""
DRAWN = {"rps": "RPS", "accuracy": "accuracy"}
LISTED = {
    "qwk": "QWK",
    "plan_covers": "plan covers",
    "plan_over_by_two": "plan 2 too high",
    "range_coverage": "range holds",
    "range_width": "range width",
}


def local_cases(shown: Shown) -> Iterator[Section]:
    if not (counts := _local_counts(shown.entry)):
        return
    rivals = [e for e in shown.board.entries if e.name != shown.entry.name and _local_counts(e)]
    figure, panels = charts.panels(2, height=4)
    for panel, (score, title) in zip(panels, DRAWN.items(), strict=True):
        names = [f"local_{count}_{score}" for count in counts]
        for rival, colour in zip(rivals[:RIVALS], charts.OTHER_COLOURS, strict=False):
            values = [rival.mean(name) for name in names]
            panel.plot(counts, values, ".-", c=colour, lw=0.8, label=rival.name)
        learned, unshown = ([shown.metric(n + end) for n in names] for end in ("", "_unshown"))
        panel.plot(counts, learned, "o-", c=charts.BLUE, label=shown.entry.name)
        panel.plot(counts, unshown, "o--", c=charts.BLUE, mfc="w", label="the same, shown nothing")
        panel.set(xlabel="cases of the site that were shown", ylabel=title, xticks=counts)
    charts.legend(figure, panels[0])
    table = pd.DataFrame(
        {"cases shown": count, "learning": learning}
        | {name: round(shown.metric(f"local_{count}_{name}")) for name in ("sites", "cases")}
        | {title: shown.metric(f"local_{count}_{n}{end}") for n, title in (DRAWN | LISTED).items()}
        for count in counts
        for learning, end in (("with", ""), ("without", "_unshown"))
    )
    text = (
        "Some cases of each left-out site are shown to the model, and the others are scored. Only "
        "the larger sites can show many, so read each point against the hollow one beside it, "
        "which scores the same cases with nothing shown."
    )
    yield Section("Scores after a site's own cases", text, figure, table)


def _local_counts(entry: Entry) -> list[int]:
    found = (re.fullmatch(r"local_(\d+)_rps", name) for name in entry.run.data.metrics)
    return sorted(int(match[1]) for match in found if match)


def searches(shown: Shown) -> Iterator[Section]:
    tunings = {
        member.learner.name: member.tuning for member in shown.recipe.members if member.tuning
    }
    stored = tunings and parsed(run_file(shown.store, shown.entry.run, "trials.json"))
    if not stored:
        return
    trials = pd.DataFrame(**stored)
    members = trials.groupby("member", sort=False)
    figure, panels = charts.panels(len(members), width=min(2 + 4 * len(members), 10), height=2.8)
    for panel, (member, own) in zip(panels, members, strict=True):
        tuning = tunings[str(member)]
        reach = own.get("folds", pd.Series(0, own.index))  # Format 1 dropped no trial early.
        scores, whole = own.set_index("trial")[tuning.metric], (reach == reach.max()).to_numpy()
        best = (
            scores[whole].cummin() if tuning.metric in LOWER_IS_BETTER else scores[whole].cummax()
        )
        best[scores.index[-1]] = best.iloc[-1]
        if not whole.all():
            panel.plot(scores[~whole], "x", c=charts.GREY, ms=4, label="dropped early")
        panel.plot(scores[whole], "o", c=charts.BLUE, ms=4, label="tried on every inner fold")
        panel.plot(best, c="k", lw=0.8, drawstyle="steps-post", label="best so far")
        panel.set(title=member, xlabel="trial", ylabel=tuning.metric)
        panel.locator_params("x", integer=True)
    charts.legend(figure, panels[0])
    text = (
        "The search for the final model, scored on inner folds. A trial that was dropped early "
        "was scored on fewer of them. Each test fold had a search of its own."
    )
    yield Section("The history of the search", text, figure, trials.convert_dtypes(), 4)
