"""Which of an experiment's runs a sweep can reuse."""

from mlflow.entities import LoggedModel, Run

from experiments.config.point import Point
from experiments.tracking import names
from experiments.tracking.artifacts import has_files
from experiments.tracking.contents import RUN_FILES
from experiments.tracking.store import Store, model_of

MODEL_FILES = "model_files"
"""The tag that lists the files of a run's model."""
FEW_POINTS = 20
RETIRED = "Its files or its model were deleted or damaged, so a sweep logs it again as a new run."


def find_runs(store: Store, experiment: str, points: list[Point]) -> dict[str, Run]:
    """Find the runs of these points, finished or not, by their keys.

    A run that has lost its files or its model gives up its key instead, so that the point is
    logged again.
    """
    keys = {point.key for point in points}
    # MLflow cannot match a list of tags, so a large sweep reads all runs on its folds.
    tag = "key" if len(points) <= FEW_POINTS else "comparison"
    found = store.tagged(tag, {getattr(point, tag) for point in points}, experiment)
    runs = [run for run in found if run.data.tags.get("key") in keys]
    models = {model.model_id: model for model in store.models(runs)}
    whole = store.map(lambda run: _is_whole(run, models.get(model_of(run) or "")), runs)
    usable = {}
    for run, is_whole in sorted(zip(runs, whole, strict=True), key=lambda pair: finished(pair[0])):
        if is_whole:
            usable[run.data.tags["key"]] = run
        else:
            retire(store, run)
    return usable


def finished(run: Run) -> bool:
    """Say whether the run was logged to its end."""
    return run.info.status == "FINISHED"


def _is_whole(run: Run, model: LoggedModel | None) -> bool:
    """Whether it still has all that it logged. An unfinished run's files are written again."""
    if not finished(run):
        return bool(model) or not model_of(run)
    return (
        model is not None
        and has_files(run.info.artifact_uri, RUN_FILES)
        and has_files(model.artifact_location, run.data.tags.get(MODEL_FILES, "MLmodel").split())
    )


def retire(store: Store, run: Run) -> None:
    """Take a run out of use, so that the next sweep that needs its point logs it again."""
    store.client.set_tag(run.info.run_id, names.DESCRIPTION, RETIRED)
    for tag in run.data.tags.keys() & {"rank", "ranked_in", "key"}:
        store.client.delete_tag(run.info.run_id, tag)
