"""The classifier's arguments that say truly how a stored model was made."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from rockburst.errors import UserError
from rockburst.estimator import recipes
from rockburst.learning.recipe import Recipe


def stored_arguments(card: dict[str, Any]) -> dict[str, Any]:
    """Give the arguments with which `RockburstClassifier` fits the recipe on this card.

    A part is given by its name if that name means the same today. Otherwise, as when the sweep set
    or searched a parameter, it is given as the part of the recipe itself.
    """
    params = card["params"]
    arguments = {
        "learner": params["learner"],
        "fusion": params["fusion"],
        "sampler": None if params["sampler"] == "none" else params["sampler"],
        "features": list(card["features"]),
        "random_state": int(params["seed"]),
        "folds": int(params.get("protocol.folds", 5)),
        **card["caution"],
    }
    if not card["recipe"]:  # It is lost, and the names are all that is known.
        return arguments | {"learner": params["learner"].split("+")}
    recipe = Recipe.from_dict(card["recipe"])
    pool = [
        replace(each, features=(), sampler=None, seed=0, preprocess=()) for each in recipe.members
    ]
    each_by_name = [_name_or(each, each.learner.name, _lone_member) for each in pool]
    if not _means(params["learner"], pool, recipes.members):
        arguments["learner"] = each_by_name[0] if len(pool) == 1 else each_by_name
    chain = [_name_or(step, step.name, _lone_step) for step in recipe.members[0].preprocess]
    return arguments | {
        "preprocess": chain or None,
        "fusion": _name_or((recipe.fusion, recipe.meta), arguments["fusion"], recipes.fusion),
        "sampler": _name_or(recipe.members[0].sampler, arguments["sampler"], recipes.sampler),
    }


def _name_or(part: Any, name: str, make: Callable[[str], Any]) -> Any:
    """Give the name if `make` still builds this part of a recipe from it, else the part."""
    return name if _means(name, part, make) else part


def _means(name: str, part: Any, make: Callable[[str], Any]) -> bool:
    """Tell whether `make` builds exactly this part of a recipe from this name."""
    with suppress(UserError):  # The name may be that of a user's own file.
        return bool(make(name) == part)
    return False


def _lone_step(name: str) -> Any:
    """Make the first preprocessing step that this name stands for, or None if it has none."""
    return next(iter(recipes.steps(name)), None)


def _lone_member(name: str) -> Any:
    """Make the recipe of the first learner that this name stands for."""
    return recipes.members(name)[0]
