"""A recipe from the names that a sweep's command line uses, without Hydra."""

from typing import Any

from rockburst.learning.recipe import Component, Learner
from rockburst.task.shipped import STACK, shipped


def learners(given: Any) -> list[Learner]:
    """From a learner's or a pool's name, a scikit-learn classifier, or a list of those."""
    if isinstance(given, list | tuple):
        return [learner for each in given for learner in learners(each)]
    if not isinstance(given, str):
        return [Learner(**vars(_copy_of(given)), name=type(given).__name__)]
    return [Learner.from_file(name, file) for name, file in shipped("learner", given).items()]


def sampler(given: Any) -> Component | None:
    """From a sampler's name, an imbalanced-learn sampler, or None."""
    if isinstance(given, str):
        return Component.from_config(shipped("sampler", given))
    return None if given is None else _copy_of(given)


def fusion(name: str) -> tuple[Component, Learner | None]:
    """The fusion, and its meta-model if it is a stack."""
    if name.startswith(STACK):
        return Component("rockburst.fusion.Stack"), learners(name.removeprefix(STACK))[0]
    component = Component.from_config(shipped("fusion", name))
    assert component
    return component, None


def _copy_of(estimator: Any) -> Component:
    return Component("sklearn.base.clone", {"estimator": estimator})
