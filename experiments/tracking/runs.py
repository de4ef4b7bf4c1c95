"""Logging each point of a sweep as one child run."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from mlflow.entities import LoggedModel, LoggedModelOutput, Run

from experiments.compute.schedule import Computed, Failed, Outcome
from experiments.config.point import Point
from experiments.tracking import contents, names
from experiments.tracking.artifacts import put_files
from experiments.tracking.packaging import package
from experiments.tracking.reuse import MODEL_FILES, find_runs, finished
from experiments.tracking.store import Store, model_of, now
from rockburst.cases.table import Cases
from rockburst.errors import Inapplicable

PARENT = "mlflow.parentRunId"
BATCH_RUNS = 16
BATCH_SECONDS = 0.25
_packaging = threading.Lock()

type Results = Mapping[Point, Run | Inapplicable | Failed]
"""Each point's finished run, or why it has none."""


@dataclass
class Tracker:
    """Gives each point one run in the parent's experiment, even if two sweeps share the point."""

    store: Store
    parent: Run
    _run_ids: dict[str, str] = field(default_factory=dict)
    """By key, the runs that are known to exist."""
    _looked_at: int = field(default_factory=now)
    """Runs that began before this time are among those known."""
    _datasets: set[Cases] = field(default_factory=set)

    @property
    def experiment(self) -> str:
        """The id of the MLflow experiment that the sweep's runs are logged in."""
        return self.parent.info.experiment_id

    def reuse(self, points: list[Point]) -> dict[Point, Run]:
        """Find the finished runs that these points already have."""
        with self.store.lock("store"):
            runs = find_runs(self.store, self.experiment, points)
        self._run_ids |= {key: run.info.run_id for key, run in runs.items()}
        reused = {p: runs[p.key] for p in points if p.key in runs and finished(runs[p.key])}
        parents = {run.data.tags.get(PARENT, "none") for run in reused.values()}
        living = {run.info.run_id for run in self.store.runs(sorted(parents))}
        for point, run in reused.items():
            orphan = run.data.tags.get(PARENT) not in living
            self._tag(run, point.tags | ({PARENT: self.parent.info.run_id} if orphan else {}))
        return reused

    def log(
        self, outcomes: Iterable[tuple[Point, Outcome]], advance: Callable[[], None]
    ) -> Results:
        """Log the outcomes as they arrive, and call `advance` for each. A skip gets no run."""
        results: dict[Point, Run | Inapplicable | Failed] = {}
        logged: dict[str, Point] = {}
        for batch in _batches(outcomes):
            ran = [(p, outcome) for p, outcome in batch if not isinstance(outcome, Inapplicable)]
            logged |= dict(zip(self._log_batch(ran), (point for point, _ in ran), strict=True))
            for point, outcome in batch:
                if not isinstance(outcome, Computed):
                    results[point] = outcome
                advance()
        for run in self.store.runs(list(logged)):
            results.setdefault(logged[run.info.run_id], run)
        return results

    def _log_batch(self, outcomes: list[tuple[Point, Computed | Failed]]) -> list[str]:
        """Log these points, but for those that another sweep just has. Give their runs' ids."""
        points = [point for point, _ in outcomes]
        with self.store.lock("store"):
            existing = self._existing(points)
            self._declare(point.dataset.cases for point in points)
            ids = self.store.map(lambda each: self._log(*each, existing.get(each[0].key)), outcomes)
            self._looked_at = now()
        self._run_ids |= {point.key: run_id for point, run_id in zip(points, ids, strict=True)}
        return ids

    def _existing(self, points: list[Point]) -> dict[str, Run]:
        """These points' runs as they are now, with any that other sweeps have begun meanwhile."""
        for run in self.store.search(f"start_time >= {self._looked_at}", self.experiment):
            self._run_ids[run.data.tags.get("key", "")] = run.info.run_id
        ids = [self._run_ids[point.key] for point in points if point.key in self._run_ids]
        return {run.data.tags.get("key", ""): run for run in self.store.runs(ids)}

    def _declare(self, datasets: Iterable[Cases]) -> None:
        """Give the parent each dataset first, or runs that are logged at once race to create it."""
        new = set(datasets) - self._datasets
        if new:
            self.store.client.log_inputs(self.parent.info.run_id, list(map(contents.dataset, new)))
            self._datasets |= new

    def _log(self, point: Point, outcome: Computed | Failed, run: Run | None) -> str:
        """Log one combination's result or failure as an MLflow run, and give the run's id.

        A run that failed or was cut short is completed in place.
        """
        client, begun = self.store.client, []
        if run and finished(run):
            return run.info.run_id
        if run:
            begun = self.store.models([run])
            self._tag(run, {PARENT: self.parent.info.run_id})
            if "error" in run.data.tags:
                client.delete_tag(run.info.run_id, "error")
        else:
            tags = names.tag_values({PARENT: self.parent.info.run_id, **contents.identity(point)})
            run = client.create_run(self.experiment, tags=tags, run_name=names.shorten(point.name))
        run_id = run.info.run_id
        try:
            if isinstance(outcome, Failed):
                error = names.tags({"error": outcome.reason})
                client.log_batch(run_id, params=names.params(point.params), tags=error)
            else:
                self._fill(run, point, outcome, next(iter(begun), None))
        except KeyboardInterrupt:
            client.set_terminated(run_id, "KILLED")
            raise
        client.set_terminated(run_id, "FAILED" if isinstance(outcome, Failed) else "FINISHED")
        return run_id

    def _fill(self, run: Run, point: Point, computed: Computed, model: LoggedModel | None) -> None:
        """Log one combination's model, metrics, params, tags, dataset and files to its run."""
        client, run_id, result = self.store.client, run.info.run_id, computed.result
        cases, name = point.dataset.cases, names.model_name(point.name)
        model = model or client.create_logged_model(self.experiment, name, run_id)
        sites = contents.site_scores(result.predictions)
        matrix = contents.confusion_table(result.predictions, cases.task.grade_names)
        with _packaging:  # so that the part that models share is built once
            model_files = package(point, computed, run_id, model.model_id, model.name)
        put_files(self.store, model, model_files)
        client.finalize_logged_model(model.model_id, "READY")  # It reads back any metrics it has.
        client.log_batch(
            run_id,
            # With the run's own time, MLflow drops the metrics that it already has.
            contents.metrics(result, sites, model.model_id, run.info.start_time),
            names.params(contents.params(point, result)),
            names.tags(contents.tags(point, result, matrix) | {MODEL_FILES: " ".join(model_files)}),
        )
        client.log_inputs(run_id, [contents.dataset(cases)])
        put_files(self.store, run.info, contents.files(point, result, sites, matrix))
        if not model_of(run):
            client.log_outputs(run_id, [LoggedModelOutput(model.model_id, step=0)])

    def _tag(self, run: Run, tags: dict[str, str]) -> None:
        """Set those of these tags that the run lacks or has with another value."""
        for key, value in names.tag_values(tags).items() - run.data.tags.items():
            self.store.client.set_tag(run.info.run_id, key, value)
            run.data.tags[key] = value


def _batches(outcomes: Iterable[tuple[Point, Outcome]]) -> Iterator[list[tuple[Point, Outcome]]]:
    """Group results for logging: quick ones together, and one that took long at once."""
    batch, begun = [], time.monotonic()
    for outcome in outcomes:
        batch.append(outcome)
        if len(batch) == BATCH_RUNS or time.monotonic() - begun > BATCH_SECONDS:
            yield batch
            batch, begun = [], time.monotonic()
    if batch:
        yield batch
