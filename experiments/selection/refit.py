"""The point that refits a champion's recipe on a sweep's cases and folds, with today's code."""

from dataclasses import replace
from typing import Any

from mlflow.entities.model_registry import ModelVersion

from experiments.compute.provenance import code_hash
from experiments.config.point import MODEL_AXES, SHARED_CODE, Point
from experiments.selection.aliases import Registered
from experiments.selection.lookup import live_run, model_file, parsed, run_file
from experiments.tracking.store import task_of
from rockburst.learning.recipe import Recipe
from rockburst.task.definition import Task
from rockburst.task.loading import make_task


def stored_point(model: Registered, version: ModelVersion, like: Point) -> Point | None:
    """`like`, with the version's recipe. None if its run and its model have both lost that."""
    run = live_run(model.store, version.run_id)
    if run and (recipe := parsed(run_file(model.store, run, "recipe.json"))):
        params, task = run.data.params, task_of(model.store, run)
    else:
        card = parsed(model_file(model.location(version), "card.json")) or {}
        if not (recipe := card.get("recipe")):
            return None
        params, task = card["params"], make_task(card["task"])
    return replace(
        _requiring(like, task),
        labels={axis: params[axis] for axis in MODEL_AXES},
        recipe=Recipe.from_dict(recipe),
        model_name=version.tags["model"],
        tags={},
    )


def as_cautious(point: Point, caution: dict[str, Any]) -> Point:
    """The point, at least as cautious as this. A sweep of looser settings loosens no champion."""
    own = point.recipe.caution
    stricter = {
        "risk": min(own["risk"], caution["risk"]),
        "level": max(own["level"], caution["level"]),
    }
    if own == own | stricter:
        return point
    # A name ends in its overrides, and those of the caution no longer hold.
    words = [word for word in point.model_name.split(" ") if not word.startswith("caution.")]
    recipe = replace(point.recipe, caution=own | stricter)
    return replace(point, recipe=recipe, model_name=" ".join(words))


def code_of(point: Point) -> str:
    """A hash of the code and the libraries that fit the point's model and answer with it."""
    return code_hash((*SHARED_CODE, *point.recipe.targets))


def _requiring(point: Point, task: Task) -> Point:
    """A sweep makes optional the inputs that it does not use. The refit still requires its own."""
    cases = point.dataset.cases
    required = {each.name for each in task.inputs if not each.optional}
    inputs = tuple(
        replace(each, optional=each.optional and each.name not in required)
        for each in cases.task.inputs
    )
    if inputs == cases.task.inputs:
        return point
    cases = replace(cases, task=replace(cases.task, inputs=inputs))
    return replace(point, dataset=replace(point.dataset, cases=cases))
