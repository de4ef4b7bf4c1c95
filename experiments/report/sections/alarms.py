"""For a task with two grades: hits against false alarms, from which to choose a risk."""

from collections.abc import Iterator

import pandas as pd
from sklearn.metrics import precision_recall_curve

from experiments.report import charts
from experiments.report.runs import ReportedRun
from experiments.report.section import Section
from experiments.tracking.contents import RISKS
from rockburst.learning.scores import warning_scores

COUNTS = {"hits": "hits", "misses": "misses", "false_alarms": "false alarms"}
RATES = {
    "hit_rate": "hit rate",
    "false_alarm_rate": "false-alarm rate",
    "alarm_precision": "precision",
}


def sections(reported: ReportedRun) -> Iterator[Section]:
    """Give the table of risks and the precision-recall curve, if the run's warnings were kept."""
    if "alarm_chance" not in reported.tests[0] or reported.split == "paper":
        return
    scored = reported.recipe.caution["risk"]
    by_risk = pd.DataFrame(
        {"risk": risk} | _at_risk(reported.tests, risk) for risk in sorted({*RISKS, scored})
    )
    yield _table(reported, by_risk, scored)
    yield _curve(reported)


def _at_risk(tests: list[pd.DataFrame], risk: float) -> dict[str, float]:
    """Score the warnings that each split would have given at this risk, and average them."""
    each = [
        warning_scores(test["truth"].to_numpy() == 1, test["alarm_chance"].to_numpy() > risk)
        for test in tests
    ]
    return pd.DataFrame(each).mean().to_dict()


def _table(reported: ReportedRun, by_risk: pd.DataFrame, scored: float) -> Section:
    """Make the table of hits, misses and false alarms at each threshold for warning."""
    table = pd.DataFrame(
        {
            "risk": by_risk["risk"].map("{:g}".format),
            **{title: by_risk[name].map("{:,.0f}".format) for name, title in COUNTS.items()},
            **{title: by_risk[name].map("{:.0%}".format) for name, title in RATES.items()},
        }
    )
    text = (
        f"The model warns where the chance of grade {reported.task.grade_names[-1]} is above the "
        "risk. A hit is a case of that grade that it warned of, a miss is one that it did not, and "
        "a false alarm is a warning of any other case. Precision is the share of warnings that "
        f"were hits. The run was scored at a risk of {scored:g}. Choose your own by what a miss "
        "and a false alarm cost, and give it to rockburst predict as --risk. Nothing is refitted."
    )
    data = by_risk[["risk", *COUNTS, *RATES]]
    return Section("Hits against false alarms", text, table=table, data=data)


def _curve(reported: ReportedRun) -> Section:
    """Draw the precision-recall curve of the run's warnings of the worse grade."""
    truth, probabilities = reported.forecasts(pd.concat(reported.tests))
    precision, recall, _ = precision_recall_curve(truth, probabilities[:, 1])
    figure, (panel,) = charts.panels(width=5, height=3.2)
    panel.step(recall, precision, where="post", c=charts.BLUE, label="the model")
    panel.axhline(truth.mean(), c=charts.GREY, ls="--", label="warning at random")
    panel.set(xlabel="hit rate (recall)", ylabel="precision", xlim=(0, 1), ylim=(0, 1.02))
    charts.legend(figure, panel)
    text = (
        "As the model warns more readily, it has more hits, and a smaller share of its warnings "
        f"come true. Its average precision is {reported.metric('average_precision'):.2f}, where "
        f"warning at random has {truth.mean():.2f}."
    )
    return Section("Precision-recall curve", text, figure)
