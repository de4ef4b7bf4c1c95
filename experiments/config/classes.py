"""Refusing, before anything is fitted, a parameter that its class would not take or would ignore.

Each class is built with its parameters, and asked what it makes of them.
"""

import inspect
import warnings
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pkgutil import resolve_name
from typing import Any

from experiments.config.checks.ignored import (
    ignored_parameter,
    native_parameters,
    validate_parameters,
)
from experiments.config.checks.schema import FusionParams
from experiments.config.checks.validation import validate
from experiments.config.options import Config, suggestion
from experiments.config.point import Point
from experiments.config.provenance import imported_afresh
from rockburst.errors import MissingLibrary, UserError
from rockburst.learning.fusion import Fusion
from rockburst.learning.libraries import explaining_missing_libraries
from rockburst.learning.recipe import Component, Learner, Step, Tuning, learners_own
from rockburst.learning.weights import weights_keyword

GIVEN_BY_THE_SWEEP = ("features", "task")


def check_classes(points: list[Point]) -> None:
    """Raise a `UserError` if any class or search of these points has a wrong parameter."""
    checks = {repr(check): check for point in points for check in _checks(point)}
    with imported_afresh(target for point in points for target in point.recipe.targets):
        for check in checks.values():
            # The points that lack a library will be skipped, with that reason.
            with suppress(MissingLibrary), warnings.catch_warnings(action="ignore"):
                check()


def _checks(point: Point) -> Iterator[partial[None]]:
    """Yield a check to call for each class and search that one combination would use."""
    recipe, grades = point.recipe, len(point.dataset.cases.task.grades)
    yield partial(_check_fusion, recipe.fusion, recipe.meta)
    if recipe.meta:
        yield partial(_check_learner, recipe.meta, {}, grades)
    for member in recipe.members:
        space = member.tuning.space if member.tuning else {}
        yield partial(_check_learner, member.learner, learners_own(space), grades)
        for step in member.preprocess:
            yield partial(_check_step, step, step.own(space))
        if member.tuning:
            yield partial(_check_search, member.tuning)
        if member.sampler:
            yield partial(_check_sampler, member.sampler)


def _check_learner(learner: Learner, space: Config, grades: int) -> None:
    """Refuse a learner that cannot be built, lacks a method, or would ignore a setting."""
    who = f"Learner {learner.name}"
    seeded = {learner.seed_param: 0} if learner.seed_param else {}
    for name in GIVEN_BY_THE_SWEEP:
        if name in learner.params and learner.target.startswith("rockburst."):
            raise UserError(f"{who}: the sweep gives it `{name}`. Set {name}= instead.")
    reasons = []
    for searched in _corners(space):
        params = seeded | learner.params | searched
        estimator = _build(who, learner, params)
        reasons.append(ignored_parameter(estimator, params, grades))
    if all(reasons):
        raise UserError(f"{who}: {reasons[0]}.")
    if not (hasattr(estimator, "fit") and hasattr(estimator, "predict_proba")):
        raise UserError(f"{who}: {learner.target} needs `fit` and `predict_proba`.")
    if getattr(estimator, "knows_grades", False) and learner.scale:
        raise UserError(f"{who} sees the cases as they are, so it cannot take scale.")
    if learner.site_weights and not weights_keyword(estimator):
        raise UserError(f"{who}: site_weights needs a class whose `fit` takes `sample_weight`.")
    if learner.balanced and not weights_keyword(estimator):
        raise UserError(
            f"{who}: balanced needs a class whose `fit` takes `sample_weight`. "
            "A sampler, such as sampler=random_over, balances the grades for any learner."
        )


def _check_step(step: Step, space: Config) -> None:
    """Refuse a preprocessing step that cannot be built, or cannot transform or drop rows."""
    who = f"The step {step.name}"
    for searched in _corners(space):
        built = _build(who, step, step.params | searched)
        if not any(
            hasattr(built, method) for method in ("transform", "fit_resample", "fit_predict")
        ):
            raise UserError(
                f"{who}: {step.target} needs `transform` or, to remove rows, `fit_resample` or "
                "`fit_predict`."
            )


def _check_search(tuning: Tuning) -> None:
    """Refuse a search that is not an Optuna sampler or a function that we can call."""
    from rockburst.learning.tuning import given_arguments, is_sampler  # It imports Optuna.

    who, search = "The search", tuning.search
    kind = _imported(who, search.target)
    if is_sampler(tuning):
        population = getattr(_build(who, search, search.params), "population_size", 0)
        if population >= tuning.trials:
            raise UserError(
                f"{who}: its first generation of {population} is random, so {tuning.trials} "
                "trials would be a random search. Raise tuning.trials to several generations, or "
                "lower tuning.search.population_size."
            )
    elif isinstance(kind, type) or not callable(kind):
        raise UserError(f"{who}: {search.target} is no sampler of Optuna's, and no function.")
    else:
        arguments = search.params | given_arguments(tuning, seed=0)
        try:
            inspect.signature(kind).bind("objective", "bounds", **arguments)
        except TypeError as error:
            raise UserError(
                f"{who}: {search.target} cannot be called ({error}). A function takes the "
                "objective and the bounds, and may take `budget`, `seed` and keys of tuning.search."
            ) from None


def _check_sampler(sampler: Component) -> None:
    """Refuse a resampler that cannot be built, cannot resample or ignores a parameter."""
    built = _build("The sampler", sampler, sampler.params)
    if not hasattr(built, "fit_resample"):
        raise UserError(f"The sampler {sampler.target} has no `fit_resample`.")
    reason = ignored_parameter(built, sampler.params)
    if reason:
        raise UserError(f"The sampler: {reason}.")


def _check_fusion(fusion: Component, meta: Learner | None) -> None:
    """Refuse a way of combining learners that is no `Fusion`, or has a wrong parameter."""
    stacked = {"meta": meta, "seed": 0} if meta else {}
    for name in stacked:
        if name in fusion.params:
            raise UserError(f"The sweep gives a stack its `{name}`. Set {name}= instead.")
    if not isinstance(_build("The fusion", fusion, fusion.params | stacked), Fusion):
        raise UserError(f"The fusion {fusion.target} is no subclass of rockburst.fusion.Fusion.")
    if fusion.target.startswith("rockburst.fusion."):
        validate(FusionParams, fusion.params, "fusion")


def _imported(who: str, target: str) -> Any:
    """Import what a dotted name stands for, or raise a `UserError` that starts with `who`."""
    if target.startswith("__main__."):
        raise UserError(f"{who}: put {target} in a module, where workers can import it.")
    try:
        with explaining_missing_libraries():
            return resolve_name(target)
    except MissingLibrary:
        raise
    except Exception as error:  # a user's module may raise anything
        raise UserError(f"{who}: cannot import {target} ({error}).") from None


def _build(who: str, component: Component, params: Config) -> Any:
    """Build a class, and raise a `UserError` for a parameter that it lacks or would reject."""
    kind = _imported(who, component.target)
    known = _parameters(kind)
    for name in sorted(params):
        of_a_step = "__" in name
        if known is not None and name not in known and not of_a_step and name != "_args_":
            raise UserError(
                f"{who}: {kind.__name__} has no parameter {name}.{suggestion(name, known)}"
            )
    try:
        built = component.build(**params)
        validate_parameters(built)
    except MissingLibrary:
        raise
    except Exception as error:
        raise UserError(f"{who}: {' '.join(str(error).split())}") from None
    return built


def _parameters(kind: Any) -> set[str] | None:
    """The names that a class takes, or None if it takes any and does not say which it uses."""
    parameters = inspect.signature(kind).parameters.values()
    names = {each.name for each in parameters if each.kind != each.VAR_KEYWORD}
    if len(names) == len(parameters):
        return names
    native = native_parameters(kind)
    return None if native is None else names | native


def _corners(space: Config) -> list[Config]:
    """A few sets of searched values that between them have every choice and both ends."""
    ends = {
        name: values if isinstance(values, list) else _ends(values)
        for name, values in space.items()
    }
    return [
        {name: values[index % len(values)] for name, values in ends.items()}
        for index in range(max(map(len, ends.values()), default=1))
    ]


def _ends(bounds: Config) -> list[float]:
    """Give a searched range's low and high, as integers if all its values are integers."""
    kind = int if all(isinstance(value, int) for value in bounds.values()) else float
    return [kind(bounds["low"]), kind(bounds["high"])]
