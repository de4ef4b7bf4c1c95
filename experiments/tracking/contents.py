"""The params, metrics, tags and files of one run."""

import json
from dataclasses import asdict
from functools import lru_cache
from typing import Any

import pandas as pd
from mlflow.entities import Dataset, DatasetInput, InputTag, Metric

from experiments.config.point import Point
from experiments.tracking import markdown, names
from experiments.tracking.store import json_file, table_file
from rockburst.cases.table import Cases
from rockburst.evaluation.scoring import Result
from rockburst.learning.scores import confusion
from rockburst.model.caveats import caveats, plan_record
from rockburst.tables.files import Files

TABLES = ("predictions.json", "sites.json", "repeats.json", "confusion.json", "cases.json")
RUN_FILES = (*TABLES, "fusion.json", "recipe.json", "task.json")
"""What every finished run has."""
TRIALS = "trials.json"
PREPROCESSING = "preprocessing.json"
SITE_COLUMNS = ["site", "accuracy", "rps", "tests", "frequency_rps"]
MODEL_SCORES = (
    *("rps", "accuracy", "qwk", "macro_f1"),
    *("plan_covers", "plan_over_by_two", "range_coverage", "range_width"),
)
"""The run's metrics that its logged model shows too."""
# MLflow's UI cannot compare runs with many more. The artifact holds the scores of every site.
MAX_SITE_METRICS = 100
RISKS = (0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5)


def identity(point: Point) -> dict[str, str]:
    """List the tags by which a run is found, grouped and ranked."""
    cases = point.dataset.cases
    return {
        "model": point.model_name,
        "task": cases.task.name,
        "grades": str(len(cases.task.grades)),
        "dataset": cases.name,
        "leaky": str(point.protocol.leaky).lower(),
        "registered_name": point.dataset.model_name,
        "key": point.key,
        "recipe": point.recipe_key,
        "code": point.code,
        "comparison": point.comparison,
        "data_hash": cases.hash,
        **point.tags,
    }


def params(point: Point, result: Result) -> dict[str, Any]:
    """List the point's settings, and the values that its searches chose."""
    tuned = result.tuned.items()
    return point.params | {f"{m}.{name}": v for m, values in tuned for name, v in values.items()}


def metrics(result: Result, sites: pd.DataFrame, model_id: str, time: int) -> list[Metric]:
    """List the run's scores, its members' weights and its features' importances."""
    values = {
        **result.metrics,
        **best_risk(result.predictions),
        **{f"weight.{name}": value for name, value in result.weights.items()},
        **{f"importance.{name}": value for name, value in result.importances.items()},
    }
    owners = dict.fromkeys(MODEL_SCORES, model_id)
    logged = [
        Metric(names.key(name), float(value), time, 0, model_id=owners.get(name))
        for name, value in values.items()
    ]
    if len(sites) <= MAX_SITE_METRICS:
        # The UI shows a metric's last step as its value, so that is the RPS over all the sites.
        steps = enumerate([*sites["rps"], result.metrics["rps"]])
        logged += [Metric("site_rps", rps, time, step) for step, rps in steps]
    return logged


def tags(point: Point, result: Result, matrix: pd.DataFrame) -> dict[str, str]:
    """List the tags that depend on the run's result, such as its description."""
    tables = [*TABLES, *_optional_tables(result)]
    return {
        names.TABLES: json.dumps([{"path": name, "type": "table"} for name in tables]),
        names.DESCRIPTION: _description(point, result, matrix),
        **({"adapted": "; ".join(result.notes)} if result.notes else {}),
    }


def files(point: Point, result: Result, sites: pd.DataFrame, matrix: pd.DataFrame) -> Files:
    """Encode the run's files, by name."""
    return {
        "predictions.json": table_file(result.predictions),
        "sites.json": table_file(sites),
        "repeats.json": table_file(pd.DataFrame(result.repeats)),
        "confusion.json": table_file(matrix),
        "fusion.json": json_file({"weights": result.weights, "coefficients": result.coefficients}),
        "recipe.json": json_file(asdict(point.recipe)),
        **case_files(point.dataset.cases),
        **{name: table_file(pd.DataFrame(rows)) for name, rows in _optional_tables(result).items()},
    }


def _optional_tables(result: Result) -> dict[str, list[dict]]:
    """The rows of the tables that only a run with a search, or with preprocessing, has."""
    tables = {TRIALS: result.trials, PREPROCESSING: result.preprocessing}
    return {name: rows for name, rows in tables.items() if rows}


def site_scores(predictions: pd.DataFrame) -> pd.DataFrame:
    """Average the scores at each site, beside the RPS of forecasting the grade frequencies."""
    right = predictions["grade"] == predictions["truth"]
    by_site = predictions.assign(accuracy=right)[["accuracy", "rps", "frequency_rps"]]
    groups = by_site.groupby(predictions["site"])
    return groups.mean().assign(tests=groups.size()).reset_index()[SITE_COLUMNS]


def best_risk(predictions: pd.DataFrame) -> dict[str, float]:
    """For two grades, find the risk at which the hit rate most exceeds the false alarm rate."""
    if "alarm_chance" not in predictions or predictions["truth"].nunique() < 2:
        return {}
    alarms = pd.DataFrame({risk: predictions["alarm_chance"] > risk for risk in RISKS})
    rates = alarms.groupby(predictions["truth"]).mean()
    skills = rates.loc[1] - rates.loc[0]
    return {"best_risk": skills.idxmax(), "best_risk_skill": skills.max()}


def confusion_table(predictions: pd.DataFrame, grades: tuple[str, ...]) -> pd.DataFrame:
    """Count the answers, with a row for each true grade and a column for each predicted one."""
    truth, predicted = (predictions[column].to_numpy() for column in ("truth", "grade"))
    counts = confusion(truth, predicted, len(grades)).tolist()
    rows = [[grade, *row] for grade, row in zip(grades, counts, strict=True)]
    return pd.DataFrame(rows, columns=["truth", *grades])


@lru_cache
def dataset(cases: Cases) -> DatasetInput:
    """Describe the cases as the dataset that MLflow shows for a run."""
    profile = {k: v for k, v in cases.profile.items() if k != "sites" or cases.has_sites}
    name, source = names.shorten(cases.name), json.dumps({"tags": {}})
    logged = Dataset(name, cases.hash, "code", source, profile=json.dumps(profile))
    return DatasetInput(logged, [InputTag("mlflow.data.context", "training")])


@lru_cache
def case_files(cases: Cases) -> Files:
    """Encode the files that hold a run's cases and its task."""
    return {"cases.json": table_file(cases.rows), "task.json": json_file(asdict(cases.task))}


def _description(point: Point, result: Result, matrix: pd.DataFrame) -> str:
    """Write a run's description for MLflow: its caveats, scores and confusion matrix."""
    scores, task = result.metrics, point.dataset.cases.task
    record = plan_record(scores, task, point.recipe.caution["risk"])
    return "\n\n".join(
        [
            *(f"**{markdown.text(caveat.warning)}**" for caveat in caveats(point.params)),
            f"On held-out cases, its RPS is {scores['rps']:.3f} and its accuracy "
            f"{scores['accuracy']:.2f}. {markdown.text(record)}",
            "Its confusion matrix has a row for each true grade and a column for each predicted "
            "one. A case counts once for each repeat of the folds.",
            markdown.table(matrix.assign(truth=matrix["truth"].map(markdown.text))),
        ]
    )
