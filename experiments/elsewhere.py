"""Models made elsewhere: give out a sweep's folds, and score held-out probabilities on them."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from mlflow.entities import Metric

from experiments.config.grid import read_grid
from experiments.config.point import Point
from experiments.tracking import contents, names
from experiments.tracking.artifacts import put_files
from experiments.tracking.experiment import open_experiment
from experiments.tracking.store import Store, table_file
from rockburst.errors import UserError
from rockburst.evaluation.protocols import make_splits
from rockburst.evaluation.splits import Split
from rockburst.learning.scores import forecast_scores, rps
from rockburst.task.definition import Task
from rockburst.task.digest import digest
from rockburst.task.text import printable, some

SUM_TOLERANCE = 0.021
"""How far from 1 a row may sum, as four probabilities do that were rounded to two decimals."""
DESCRIPTION = (
    "**Made elsewhere.** Another program gave these held-out probabilities, and they were only "
    "scored here. Nothing checked how it was fitted. This run has no model, and is never promoted."
)
TEST_TAGS = ("task", "grades", "dataset", "leaky", "comparison", "data_hash")
TEST_PARAMS = ("data", "dataset", "task", "protocol")
"""The tags of a sweep's run, and the groups of its params, that describe its cases and folds."""


def read_test(overrides: Sequence[str]) -> tuple[Point, list[Split]]:
    """Give one point of the sweep that these overrides ask for, and the splits that all share."""
    point, *others = read_grid(overrides).points
    if any(other.comparison != point.comparison for other in others):
        raise UserError(
            "These overrides give several sets of cases or folds. Give one value for data and "
            "for each of the protocol's settings."
        )
    if point.protocol.leaky or point.protocol.name == "time":
        raise UserError(
            f"Under protocol={point.protocol.name}, a fold is not predicted from all the others, "
            "so its folds cannot be given to another program. Use protocol=site, rock or case."
        )
    return point, make_splits(point.dataset.cases, point.protocol)


def fold_table(splits: list[Split]) -> pd.DataFrame:
    """Tabulate the cases with their features, `site`, `grade`, and a `fold_N` for each repeat."""
    first = splits[0]
    derived = [feature.name for feature in first.task.derived]
    table = first.table.assign(site=first.sites, grade=first.rows.grades)
    if derived:
        table[derived] = first.task.features(first.rows.inputs, derived)
    folds = {f"fold_{repeat}": split.folds for repeat, split in enumerate(splits)}
    return table[[*first.table, *derived, "site", "grade"]].assign(**folds).rename_axis("case")


def checked_probabilities(given: Any, splits: list[Split]) -> list[np.ndarray]:
    """Check a user's probabilities, and give one array, (cases, grades), for each repeat."""
    task, cases = splits[0].task, len(splits[0].rows)
    wanted = (
        f"one table for each of the {len(splits)} repeat(s) of the folds, with {cases:,} rows, as "
        f"experiments.folds has, and a column for each grade: {', '.join(task.grade_names)}"
    )
    try:
        several = not isinstance(given, pd.DataFrame) and np.ndim(given[0]) == 2
        tables = list(given) if several else [given]
        shapes = [np.asarray(table, float).shape for table in tables]
    except TypeError, ValueError, LookupError:
        raise UserError(f"The probabilities must be numbers: {wanted}.") from None
    if shapes != [(cases, len(task.grades))] * len(splits):
        advice = " For the first repeat alone, add protocol.repeats=1." if len(splits) > 1 else ""
        raise UserError(
            f"The probabilities must be {wanted}. These are {len(shapes)} table(s) of the shape "
            f"{some(dict.fromkeys(shapes))}.{advice}"
        )
    arrays = [np.asarray(_in_order(table, task), float) for table in tables]
    for repeat, array in enumerate(arrays):
        sound = (array >= 0).all(axis=1) & (np.abs(array.sum(axis=1) - 1) <= SUM_TOLERANCE)
        if not sound.all():
            raise UserError(
                "Each case needs probabilities from 0 to 1 that sum to 1, with none missing. In "
                f"repeat {repeat}, these cases have none: {some(np.flatnonzero(~sound).tolist())}."
            )
    return [array / array.sum(axis=1, keepdims=True) for array in arrays]


def _in_order(table: Any, task: Task) -> Any:
    """Sort a data frame's rows by its index, and its columns by grade if they name the grades."""
    if not isinstance(table, pd.DataFrame):
        return table
    missing = pd.RangeIndex(len(table)).difference(table.index)
    if len(missing):
        raise UserError(
            "A data frame of probabilities must have the index of experiments.folds. This one "
            f"lacks the cases {some(missing)}. An array is taken in the order of its rows."
        )
    table = table.sort_index().rename(columns=str)
    numbers = [str(level) for level in range(len(task.grades))]
    for labels in (task.grade_names, task.probability_names, numbers):
        if set(labels) == set(table.columns):
            return table[list(labels)]
    raise UserError(
        f"The columns {some(table.columns)} do not name the grades. Name them "
        f"{', '.join(task.grade_names)}, or give an array with its columns in that order."
    )


def log_run(store: Store, name: str, point: Point, splits: list[Split], arrays: list) -> None:
    """Score each repeat's probabilities, and log them as a run that has no recipe and no model."""
    cases, grades = point.dataset.cases, splits[0].task.grade_names
    pairs = list(zip(splits, arrays, strict=True))
    tables = [_predictions(*pair).assign(repeat=repeat) for repeat, pair in enumerate(pairs)]
    repeats = pd.DataFrame(
        forecast_scores(split.rows.grades, array, grades)
        | {"frequency_rps": table["frequency_rps"].mean()}
        for (split, array), table in zip(pairs, tables, strict=True)
    )
    predictions = pd.concat(tables, ignore_index=True)
    logged_tables = {
        "predictions.json": table_file(predictions),
        "sites.json": table_file(contents.site_scores(predictions)),
        "repeats.json": table_file(repeats),
        "confusion.json": table_file(contents.confusion_table(predictions, grades)),
    }
    identity = contents.identity(point)
    tags = {tag: identity[tag] for tag in TEST_TAGS} | {
        "model": f"{name} (made elsewhere)",
        "recipe": digest("made elsewhere", name),
        "made_elsewhere": "true",
        names.DESCRIPTION: DESCRIPTION,
        names.TABLES: json.dumps([{"path": path, "type": "table"} for path in logged_tables]),
    }
    params = {k: v for k, v in point.params.items() if k.partition(".")[0] in TEST_PARAMS}

    client = store.client
    with store.lock("store"):
        experiment = open_experiment(client)
        run = client.create_run(experiment, None, names.tag_values(tags), names.shorten(name))
    run_id, time = run.info.run_id, run.info.start_time
    metrics = [Metric(names.key(str(k)), value, time, 0) for k, value in repeats.mean().items()]
    client.log_batch(run_id, metrics, names.params(params | {"learner": name, "seed": 0}))
    put_files(store, run.info, logged_tables | contents.case_files(cases))
    client.set_terminated(run_id)


def check_name(name: Any) -> None:
    """Refuse a name that could not stand on a leaderboard."""
    if not isinstance(name, str) or not name.strip() or printable(name) != name:
        raise UserError("The first argument is the model's name, as one line of text.")


def _predictions(split: Split, probabilities: np.ndarray) -> pd.DataFrame:
    """Tabulate one repeat as a sweep's `predictions.json` does, without a plan or a range."""
    truth = split.rows.grades
    return pd.DataFrame(
        {
            "fold": split.folds,
            "site": split.sites,
            **split.table,
            "truth": truth,
            "grade": probabilities.argmax(axis=1),
            **dict(zip(split.task.probability_names, probabilities.T, strict=True)),
            "rps": rps(truth, probabilities),
            "frequency_rps": rps(truth, split.baseline()),
        }
    )
