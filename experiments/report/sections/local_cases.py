"""How the scores at a new site improve once the model has been shown some of the site's cases."""

import re
from collections.abc import Iterator

import pandas as pd

from experiments.report import charts
from experiments.report.multiple_tests import SCORES
from experiments.report.runs import ReportedRun
from experiments.report.section import Section
from experiments.selection.ranking import Entry

RIVALS = 5
"""How many of the board's best models are drawn beside the reported one."""
COLUMNS = SCORES | {
    "qwk": "QWK",
    "plan_covers": "plan covers",
    "plan_over_by_two": "plan 2 too high",
    "range_coverage": "range holds",
    "range_width": "range width",
}


def sections(reported: ReportedRun) -> Iterator[Section]:
    """Draw the scores against the number of cases shown, if the sweep had `local_cases`."""
    counts = _counts(reported.entry)
    if not counts:
        return
    rivals = [e for e in reported.board.entries if e.name != reported.name and _counts(e)]
    figure, panels = charts.panels(2, height=3.6)
    for panel, (score, title) in zip(panels, SCORES.items(), strict=True):
        names = [f"local_{count}_{score}" for count in counts]
        for rival, colour in zip(rivals[:RIVALS], charts.OTHER_COLOURS, strict=False):
            values = [rival.mean(name) for name in names]
            panel.plot(counts, values, ".-", c=colour, lw=0.8, label=rival.name)
        learned = [reported.metric(name) for name in names]
        unshown = [reported.metric(f"{name}_unshown") for name in names]
        panel.plot(counts, learned, "o-", c=charts.BLUE, label=reported.name)
        panel.plot(counts, unshown, "o--", c=charts.BLUE, mfc="w", label="the same, shown nothing")
        panel.set(xlabel="cases of the site that were shown", ylabel=title, xticks=counts)
    charts.legend(figure, panels[0])
    table = pd.DataFrame(
        {"cases shown": count, "learning": learning}
        | {name: round(reported.metric(f"local_{count}_{name}")) for name in ("sites", "cases")}
        | {title: reported.metric(f"local_{count}_{name}{end}") for name, title in COLUMNS.items()}
        for count in counts
        for learning, end in (("with", ""), ("without", "_unshown"))
    )
    text = (
        "Some cases of each left-out site are shown to the model, and the others are scored. Only "
        "the larger sites can show many, so read each point against the hollow one beside it, "
        "which scores the same cases with nothing shown."
    )
    yield Section("Scores after a site's own cases", text, figure, table)


def _counts(entry: Entry) -> list[int]:
    """List the numbers of shown cases after which this entry was scored."""
    found = (re.fullmatch(r"local_(\d+)_rps", name) for name in entry.run.data.metrics)
    return sorted(int(match[1]) for match in found if match)
