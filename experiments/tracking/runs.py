"""Logging one point as one child run."""

import json
from dataclasses import asdict, dataclass, field
from functools import lru_cache

import pandas as pd
from mlflow.entities import (
    Dataset,
    DatasetInput,
    InputTag,
    LoggedModelOutput,
    Metric,
    Param,
    Run,
    RunTag,
)

from experiments.config.point import Point
from experiments.execution.schedule import Computed, Failed
from experiments.tracking.artifacts import Files, Uploader
from experiments.tracking.packaging import package
from experiments.tracking.store import Store, json_file, model_of, table_file
from rockburst.cases.table import Cases
from rockburst.evaluation.scores import confusion
from rockburst.evaluation.scoring import Result
from rockburst.schema import GRADES

PARENT = "mlflow.parentRunId"
# MLflow's UI cannot compare runs with many more. The artifact holds the scores of every site.
MAX_SITE_METRICS = 100
FEW_POINTS = 20


@dataclass
class Tracker:
    store: Store
    parent: Run
    uploader: Uploader = field(default_factory=Uploader)

    def finished(self, points: list[Point]) -> dict[str, Run]:
        """The finished runs of these points, by key."""
        # MLflow cannot match a list of tags, so a large sweep reads all runs on its folds.
        tag = "key" if len(points) <= FEW_POINTS else "comparison"
        runs = self.store.tagged(tag, {getattr(point, tag) for point in points})
        return {run.data.tags["key"]: run for run in runs if run.info.status == "FINISHED"}

    def log(self, point: Point, outcome: Computed | Failed) -> str:
        """Log the point unless another sweep just has, and give its run's id.

        A run that failed or was cut short is completed in place, so a point has one run.
        """
        client = self.store.client
        with self.store.lock("store"):
            run = next(iter(self.store.tagged("key", [point.key])), None)
            if run and run.info.status == "FINISHED":
                return run.info.run_id
            run = self._reopen(run) if run else self._create(point)
            try:
                if isinstance(outcome, Failed):
                    error = [RunTag("error", outcome.reason)]
                    client.log_batch(run.info.run_id, params=_params(point.params), tags=error)
                else:
                    self._fill(run, point, outcome)
            except KeyboardInterrupt:
                client.set_terminated(run.info.run_id, "KILLED")
                raise
            client.set_terminated(
                run.info.run_id, "FAILED" if isinstance(outcome, Failed) else "FINISHED"
            )
        return run.info.run_id

    def label(self, run: Run, point: Point) -> None:
        """Give a reused run the tags that this sweep's preset has for it."""
        for key, value in point.tags.items() - run.data.tags.items():
            self.store.client.set_tag(run.info.run_id, key, value)

    def _create(self, point: Point) -> Run:
        cases = point.dataset.cases
        tags = {
            PARENT: self.parent.info.run_id,
            "key": point.key,
            "model": point.model_name,
            "recipe": point.recipe_key,
            "comparison": point.comparison,
            "dataset": cases.name,
            "data_hash": cases.hash,
            "registered_name": point.dataset.model_name,
            "leaky": str(point.protocol.leaky).lower(),
            **point.tags,
        }
        experiment = self.parent.info.experiment_id
        return self.store.client.create_run(experiment, tags=tags, run_name=point.name)

    def _reopen(self, run: Run) -> Run:
        client, run_id = self.store.client, run.info.run_id
        client.set_tag(run_id, PARENT, self.parent.info.run_id)
        if "error" in run.data.tags:
            client.delete_tag(run_id, "error")
        return run

    def _fill(self, run: Run, point: Point, computed: Computed) -> None:
        client, run_id, result = self.store.client, run.info.run_id, computed.result
        sites = _site_scores(result.predictions)
        notes = [RunTag("adapted", "; ".join(result.notes)[:5000])] if result.notes else []
        params = _params(point.params | _settings(point, result))
        client.log_batch(run_id, _metrics(result, sites, run.info.start_time), params, notes)
        client.log_inputs(run_id, [_dataset(point.dataset.cases)])
        self.uploader.put(run.info.artifact_uri, _files(point, result, sites))

        model_id, location = self._begin_model(run)
        self.uploader.put(location, package(point, computed, run_id, model_id, "model"))
        client.finalize_logged_model(model_id, "READY")
        if not model_of(run):
            client.log_outputs(run_id, [LoggedModelOutput(model_id, step=0)])

    def _begin_model(self, run: Run) -> tuple[str, str]:
        client, info = self.store.client, run.info
        condition = f"source_run_id = '{info.run_id}'"
        begun = run.data.metrics and client.search_logged_models([info.experiment_id], condition)
        model = (
            begun[0]
            if begun
            else client.create_logged_model(info.experiment_id, "model", info.run_id)
        )
        return model.model_id, model.artifact_location


def _params(values: dict) -> list[Param]:
    return [Param(key, str(value)) for key, value in values.items()]


def _settings(point: Point, result: Result) -> dict:
    protocol = {f"protocol.{key}": value for key, value in asdict(point.protocol).items()}
    del protocol["protocol.name"]
    learners = [member.learner for member in point.recipe.members]
    return protocol | {
        f"{learner.name}.{key}": value
        for learner in learners
        for key, value in (learner.params | result.tuned.get(learner.name, {})).items()
    }


def _metrics(result: Result, sites: pd.DataFrame, now: int) -> list[Metric]:
    """With the run's own time, so that MLflow drops what an interrupted sweep already logged."""
    values = {
        **result.metrics,
        **{f"weight.{name}": value for name, value in result.weights.items()},
        **{f"importance.{name}": value for name, value in result.importances.items()},
    }
    metrics = [Metric(name, float(value), now, 0) for name, value in values.items()]
    if len(sites) <= MAX_SITE_METRICS:
        metrics += [Metric("site_rps", rps, now, step) for step, rps in enumerate(sites["rps"])]
    return metrics


def _site_scores(predictions: pd.DataFrame) -> pd.DataFrame:
    right = predictions.assign(accuracy=predictions["grade"] == predictions["truth"])
    by_site = right.groupby("site")
    return by_site[["accuracy", "rps"]].mean().assign(tests=by_site.size()).reset_index()


def _files(point: Point, result: Result, sites: pd.DataFrame) -> Files:
    predictions = result.predictions
    counts = confusion(predictions["truth"].to_numpy(), predictions["grade"].to_numpy(), 4)
    matrix = pd.DataFrame(counts, pd.Index(GRADES, name="truth"), list(GRADES)).reset_index()
    files = {
        "predictions.json": table_file(predictions),
        "sites.json": table_file(sites),
        "repeats.json": table_file(pd.DataFrame(result.repeats)),
        "confusion.json": table_file(matrix),
        "cases.json": _table(point.dataset.cases),
        "fusion.json": json_file({"weights": result.weights, "coefficients": result.coefficients}),
        "recipe.json": json_file(asdict(point.recipe)),
        "check.json": json.dumps(result.check).encode(),
    }
    if result.trials:
        files["trials.json"] = table_file(pd.DataFrame(result.trials))
    return files


@lru_cache
def _profile(cases: Cases) -> dict:
    sites = cases.distinct["site"].nunique()
    return {"name": cases.name, "hash": cases.hash, "cases": len(cases.distinct), "sites": sites}


def _dataset(cases: Cases) -> DatasetInput:
    source, profile = json.dumps({"tags": {}}), json.dumps(_profile(cases))
    dataset = Dataset(cases.name, cases.hash, "code", source, profile=profile)
    return DatasetInput(dataset, [InputTag("mlflow.data.context", "training")])


@lru_cache
def _table(cases: Cases) -> bytes:
    return table_file(cases.rows)
