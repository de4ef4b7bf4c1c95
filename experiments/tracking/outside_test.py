"""`data.test`: score a sweep's runs on an outside table, as `rockburst score` does.

The scores are added to runs that are already finished. So they are no part of a run's identity,
and neither ranking nor promotion reads them.
"""

from collections.abc import Iterator, Sequence
from math import nan

import numpy as np
import pandas as pd
from mlflow.entities import Metric, Run, RunTag

from experiments.config.datasets import Dataset
from experiments.tracking.artifacts import put_files
from experiments.tracking.names import key
from experiments.tracking.store import Store, model_of, now, table_file
from rockburst.cases.outside import OutsideTable

ANSWERS = "outside.json"
"""The run's table of each outside case, with its observed grade and the model's answer."""
SHOWN = 5
MAIN = ("cases", "accuracy", "qwk", "rps", "plan_covers")
"""The metrics that are also logged apart, as `test_unseen_*` and `test_seen_*`."""


def score_runs(store: Store, runs: Sequence[tuple[Dataset, Run]]) -> list[str]:
    """Log `test_*` metrics for the runs whose dataset has a test table. Returns lines to print."""
    tested: dict[Dataset, list[tuple[Run, dict[str, float]]]] = {}
    for dataset, run in runs:
        if dataset.test:
            tested.setdefault(dataset, []).append((run, _scored(store, run, dataset.test)))
    return [line for dataset, scored in tested.items() for line in _summary(dataset, scored)]


def _scored(store: Store, run: Run, table: OutsideTable) -> dict[str, float]:
    """Give a run's metrics on the outside table, scoring and logging them if need be."""
    tags = {"test_file": table.name, "test_hash": table.hash}
    if tags.items() <= run.data.tags.items():
        return run.data.metrics
    # A metric cannot be deleted, so one that an earlier table left behind is blanked.
    values = {name: nan for name in run.data.metrics if name.startswith("test_")}
    metrics, answers = _test(run, table)
    values |= {key(name): value for name, value in metrics.items()}
    put_files(store, run.info, {ANSWERS: table_file(answers)})
    step = int(run.data.tags.get("test_step", -1)) + 1
    store.client.log_batch(
        run.info.run_id,
        metrics=[Metric(name, value, now(), step) for name, value in values.items()],
        tags=[RunTag(name, text) for name, text in (tags | {"test_step": str(step)}).items()],
    )
    return values


def _test(run: Run, table: OutsideTable) -> tuple[dict[str, float], pd.DataFrame]:
    """Run the model on the table, and give its metrics and its answer for each case."""
    from rockburst.app.scorecard import answer_as_tested, metrics, parts
    from rockburst.store.loading import open_model

    model = open_model(f"models:/{model_of(run)}").model
    answer = answer_as_tested(model, table)
    rows, grades = parts(model, table), np.array(model.task.grade_names)
    answers = pd.DataFrame(
        {
            "row": table.row_numbers,
            "seen": np.isin(rows["all"], rows.get("seen", [])),
            "observed": grades[table.grades],
            "grade": grades[answer.grade],
            "plan_for": grades[answer.plan_for],
        }
    )
    scores = {name: metrics(model, table, answer, own) for name, own in rows.items()}
    values = {f"test_{name}": value for name, value in scores.pop("all").items()}
    values |= {f"test_{part}_{name}": scores[part][name] for part in scores for name in MAIN}
    return values | {"test_seen": values.pop("test_seen_cases", 0)}, answers


def _rank(run: Run) -> tuple[bool, float]:
    """Give a sort key that puts leaky runs last, and orders by cross-validated RPS.

    The outside test's scores are not used, so as not to invite a choice by them.
    """
    return run.data.params["protocol"] == "paper", run.data.metrics["rps"]


def _summary(dataset: Dataset, scored: list[tuple[Run, dict[str, float]]]) -> Iterator[str]:
    """Yield lines to print on how the runs did on the outside table's unseen cases."""
    assert dataset.test
    cases, seen = (int(scored[0][1][name]) for name in ("test_cases", "test_seen"))
    yield (
        f"Tested on the {cases:,} cases of {dataset.test.name}, as the metrics test_*. "
        "Nothing is ranked or promoted by them."
    )
    if seen:
        yield f"{seen:,} of them are among the training cases, or nearly, and are no test."
    if seen == cases:
        return
    if seen:
        yield f"On the other {cases - seen:,}, as test_unseen_*:"
    for run, values in sorted(scored, key=lambda each: _rank(each[0]))[:SHOWN]:
        accuracy, qwk, rps = (values[f"test_unseen_{n}"] for n in ("accuracy", "qwk", "rps"))
        yield f"  accuracy {accuracy:.3f}  QWK {qwk:.3f}  RPS {rps:.4f}  {run.info.run_name}"
    if len(scored) > SHOWN:
        yield f"  and {len(scored) - SHOWN:,} more runs, in MLflow."
