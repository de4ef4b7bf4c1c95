"""Making the parts of a recipe from the classifier's arguments, without Hydra."""

import inspect
from dataclasses import replace
from typing import Any

from rockburst.learning.from_config import step_from_file
from rockburst.learning.recipe import TRAITS, Component, Learner, MemberRecipe, Step
from rockburst.task.shipped import shipped

CLONE = "sklearn.base.clone"


def members(given: Any) -> list[MemberRecipe]:
    """Make a recipe for each member. Its features, steps, sampler and seed are still to be set.

    Args:
        given: A learner's or a pool's name, a scikit-learn classifier, a member of a stored model,
            or a list of those.
    """
    if isinstance(given, list | tuple):
        return [member for each in given for member in members(each)]
    if isinstance(given, MemberRecipe):
        return [given]
    return [MemberRecipe(learner, features=()) for learner in learners(given)]


def learners(given: Any) -> list[Learner]:
    """Make the learners of a learner's or a pool's name, or of a scikit-learn classifier."""
    if not isinstance(given, str):
        return [Learner(CLONE, {"estimator": given}, name=type(given).__name__)]
    return [Learner.from_file(name, file) for name, file in shipped("learner", given).items()]


def steps(given: Any) -> tuple[Step, ...]:
    """Make a chain from a step's name, a scikit-learn object, a stored step, a list, or None."""
    if isinstance(given, list | tuple):
        return tuple(step for each in given for step in steps(each))
    if isinstance(given, str):
        return tuple(step_from_file(*item) for item in shipped("preprocess", given).items())
    if given is None:
        return ()
    if isinstance(given, Step):
        return (given,)
    return (Step(CLONE, {"estimator": given}, name=type(given).__name__),)


def sampler(given: Any) -> Component | None:
    """Make a sampler from its name, an imbalanced-learn sampler, a stored model's, or None."""
    if isinstance(given, str):
        return Component.from_config(shipped("sampler", given))
    if given is None or isinstance(given, Component):
        return given
    return Component(CLONE, {"estimator": given})


def fusion(given: Any) -> tuple[Component, Learner | None]:
    """Make a fusion from its name or from a stored model's, with its meta-model if it has one."""
    if not isinstance(given, str):
        return given
    values = shipped("fusion", given)
    meta = values.pop("meta", None)
    return Component(values.pop("_target_"), values), learners(meta)[0] if meta else None


def with_params(pool: list[MemberRecipe], params: dict[str, Any]) -> list[MemberRecipe]:
    """Set parameters of the members, such as `C` for a lone one, or `svm__C` for one of a pool."""
    names, pool = [member.learner.name for member in pool], list(pool)
    for key, value in params.items():
        name, _, parameter = key.partition("__")
        if name not in names or not parameter:
            if len(pool) > 1:
                raise ValueError(
                    f"learner__{key} does not say which learner it is for. Write "
                    f"learner__NAME__{key}, where NAME is one of {', '.join(names)}."
                )
            name, parameter = names[0], key
        for index in [index for index, each in enumerate(names) if each == name]:
            pool[index] = _with_param(pool[index], parameter, value)
    return pool


def _with_param(member: MemberRecipe, name: str, value: Any) -> MemberRecipe:
    """Copy a member's recipe with one learner parameter set, and no longer searched."""
    learner, tuning = member.learner, member.tuning
    if name in TRAITS:
        return replace(member, learner=replace(learner, **{name: value}))
    estimator = learner.build()
    known = {*inspect.signature(type(estimator)).parameters, *learner.params}
    if hasattr(estimator, "get_params"):
        known |= set(estimator.get_params())
    if name not in known:  # The boosters would take any name, and ignore it.
        raise ValueError(f"The learner {learner.name} has no parameter {name}.")
    if learner.target == CLONE:
        params = {"estimator": estimator.set_params(**{name: value})}
    else:
        params = learner.params | {name: value}
    if tuning:  # A parameter that is given is no longer searched.
        space = {each: values for each, values in tuning.space.items() if each != name}
        tuning = replace(tuning, space=space) if space else None
    return replace(member, learner=replace(learner, params=params), tuning=tuning)
