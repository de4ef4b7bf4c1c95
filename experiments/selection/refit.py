"""The point that refits a version's recipe on a sweep's cases and folds, with today's code."""

from dataclasses import replace

from mlflow.entities.model_registry import ModelVersion

from experiments.config.point import MODEL_AXES, Point
from experiments.selection.aliases import Registered
from experiments.tracking.lookup import live_run, model_card, parsed, run_file
from experiments.tracking.store import task_of
from rockburst.learning.recipe import Recipe
from rockburst.task.definition import Task
from rockburst.task.loading import make_task


def refit_point(model: Registered, version: ModelVersion, example: Point) -> Point | None:
    """Make a point with the version's recipe, and the cases and folds of the example.

    The recipe is read from the version's run, or else from its model. If both have lost it, the
    result is None.
    """
    run = live_run(model.store, version.run_id)
    recipe = parsed(run_file(model.store, run, "recipe.json"))
    if run and recipe:
        params, task = run.data.params, task_of(model.store, run)
    else:
        card = model_card(model.location(version))
        if "recipe" not in card:
            return None
        recipe, params, task = card["recipe"], card["params"], make_task(card["task"])
    return replace(
        _with_required_inputs(example, task),
        # A model's card may name no option on an axis that it made no use of.
        labels={axis: params.get(axis, "none") for axis in MODEL_AXES},
        recipe=Recipe.from_dict(recipe),
        model_name=version.tags["model"],
        tags={},
    )


def same_directions(task: Task, point: Point) -> bool:
    """Say whether a run of this task was checked for the same reversals as the point would be."""
    ours = point.dataset.cases.task.quantities.values()
    theirs = {name: each.direction for name, each in task.quantities.items()}
    return all(theirs.get(each.name, each.direction) == each.direction for each in ours)


def _with_required_inputs(point: Point, task: Task) -> Point:
    """Give a copy of the sweep's combination that also requires this task's required inputs.

    A sweep makes optional the inputs that it does not use. The refit still requires its own.
    """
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
