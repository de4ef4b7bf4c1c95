"""What MLflow's UI says about a registered model and its versions. It renders Markdown."""

from mlflow.entities import Run

from experiments.selection.ranking import split_of
from experiments.selection.standings import CAPTIONS
from experiments.tracking import markdown

RECORD = (
    ("rps", "RPS {:.3f} (lower is better)"),
    ("accuracy", "accuracy {:.0%}"),
    ("qwk", "QWK {:.2f}"),
    ("plan_covers", "`plan_for` covers the true grade in {:.0%} of cases"),
    ("plan_over_by_two", "`plan_for` is two or more grades too high in {:.0%}"),
    ("hit_rate", "hits: it warns of {:.0%} of the cases of the worse grade"),
    ("false_alarm_rate", "false alarms: it warns of {:.0%} of the other cases"),
    ("range_coverage", "the range holds the true grade in {:.0%}"),
    ("range_width", "the range spans {:.1f} grades on average"),
)


def of_model(name: str) -> str:
    """Describe the registered model of this name."""
    return (
        "Grades rockburst risk. The version with the alias `champion` is the one to use, and "
        "`challenger` is the best eligible run of the latest sweep. Each version's tag `reason` "
        "says why it was or was not promoted. To grade a table:\n\n"
    ) + markdown.code(f"rockburst predict FILE --model models:/{name}@champion")


def of_version(run: Run) -> str:
    """Describe the version that holds this run's model."""
    tags, params, metrics = run.data.tags, run.data.params, run.data.metrics
    opening = f"{markdown.text(tags['model'])}, trained on {markdown.text(tags['dataset'])}."
    if params["data"] == "simulated":
        opening += " **Simulated data: it says nothing about real rock.**"
    return "\n".join(
        [
            opening,
            f"\nIt was {CAPTIONS[split_of(run)]}:\n",
            *(f"- {line.format(metrics[name])}" for name, line in RECORD if name in metrics),
        ]
    )
