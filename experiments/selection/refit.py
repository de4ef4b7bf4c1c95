"""The point that refits a champion's recipe on a sweep's cases and folds, with today's code."""

from dataclasses import replace
from typing import Any

from mlflow.entities.model_registry import ModelVersion

from experiments.config.point import MODEL_AXES, Point
from experiments.execution.provenance import code_hash
from experiments.selection.aliases import Registered
from experiments.selection.lookup import live_run, model_file, parsed, run_file
from rockburst.digest import digest
from rockburst.recipe import Recipe

MODEL_CODE = ("rockburst.evaluation.scoring", "rockburst.serving")


def stored_point(model: Registered, version: ModelVersion, like: Point) -> Point | None:
    """`like`, with the version's recipe. None if its run and its model have both lost that."""
    run = live_run(model.store, version.run_id)
    if run and (recipe := parsed(run_file(model.store, run, "recipe.json"))):
        params = run.data.params
    else:
        card = parsed(model_file(model.location(version), "card.json")) or {}
        if not (recipe := card.get("recipe")):
            return None
        params = card["params"]
    return replace(
        like,
        labels={axis: params[axis] for axis in MODEL_AXES},
        recipe=Recipe.from_dict(recipe),
        model_name=version.tags["model"],
        tags={},
    )


def as_cautious(point: Point, caution: dict[str, Any]) -> Point:
    """The point, at least as cautious as this. A trial of looser settings loosens no champion."""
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
    """A hash of the code, libraries and formulas that fit the point's model and answer with it."""
    code = code_hash((*MODEL_CODE, *point.recipe.targets))
    return digest(code, point.dataset.cases.task.derived)
