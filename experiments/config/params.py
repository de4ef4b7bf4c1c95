"""A point as the flat params of its run, so that nothing needs to parse a run's name."""

from collections.abc import Mapping
from dataclasses import asdict, fields

import yaml

from experiments.config.composing.overrides import leaves, written
from experiments.config.options import Config
from rockburst.evaluation.forward import ForwardProtocol
from rockburst.learning.recipe import TRAITS, Component, Learner, Protocol, Recipe, Tuning
from rockburst.tables.options import READING
from rockburst.task.definition import Task


def task_params(task: Task, features: tuple[str, ...]) -> Config:
    """Describe the task and the chosen features as a run's params."""
    params = {
        "task": task.name,
        "task.inputs": ",".join(task.input_names),
        "task.grades": ",".join(task.grade_names),
        "features.names": ",".join(features),
    }
    formulas = [f"{each.name} = {each.formula}" for each in task.derived if each.name in features]
    return params | ({"features.formulas": "; ".join(formulas)} if formulas else {})


def recipe_params(recipe: Recipe) -> Config:
    """Describe every class of a recipe, with its arguments and its search, as a run's params."""
    first = recipe.members[0]
    params = {
        "seed": first.seed,
        "learner.members": ",".join(member.learner.name for member in recipe.members),
        **_flat("caution", recipe.caution),
        **_component("fusion", recipe.fusion),
        **(_component("sampler", first.sampler) if first.sampler else {}),
    }
    if recipe.meta:
        params |= {"fusion.meta": recipe.meta.name, **_component("fusion.meta", recipe.meta)}
    searched = first.tuning.space if first.tuning else {}
    for step in first.preprocess:
        fixed = {k: v for k, v in step.params.items() if k not in step.own(searched)}
        params |= _flat(
            f"preprocess.{step.name}", {"class": step.target, "scale": step.scale, **fixed}
        )
    for member in recipe.members:
        learner, space = member.learner, member.tuning.space if member.tuning else {}
        params |= _flat(learner.name, {k: v for k, v in learner.params.items() if k not in space})
        params |= _flat(f"learner.{learner.name}", {"class": learner.target, **_traits(learner)})
        params |= {f"tuning.space.{learner.name}.{k}": written(v) for k, v in space.items()}
        if member.tuning:
            params |= _search_params(member.tuning)
    return params


def _search_params(tuning: Tuning) -> Config:
    """Describe a parameter search, without its ranges, as MLflow params under `tuning`."""
    values = asdict(tuning) | {"search": tuning.search.target}
    del values["space"]
    return _flat("tuning", values) | _flat("tuning.search", tuning.search.params)


def protocol_params(protocol: Protocol) -> Config:
    """Describe how the cases are split as a run's params."""
    values = asdict(protocol)
    if not protocol.local_cases:
        del values["local_cases"]
    return {"protocol": values.pop("name"), **_flat("protocol", values)}


def logged_protocol(params: Mapping[str, str]) -> Protocol:
    """Rebuild a run's protocol from the params that `protocol_params` gave it."""
    kind = ForwardProtocol if params["protocol"] == "time" else Protocol
    keys = {field.name: f"protocol.{field.name}" for field in fields(kind)}
    settings = {name: yaml.safe_load(params[key]) for name, key in keys.items() if key in params}
    settings["local_cases"] = tuple(settings.get("local_cases", ()))
    return kind(name=params["protocol"], **settings)


def data_params(data: Config) -> Config:
    """Describe how the cases were made or read. A file's name is in the param `dataset`."""
    own_file = data.get("path") or data.get("extra")
    names = (*READING, "order", "allow") if own_file else ("rows", "seed")
    return _flat(
        "data", {name: data[name] for name in names if data.get(name) not in (None, {}, [])}
    )


def _component(prefix: str, component: Component) -> Config:
    """Describe a class and its arguments as MLflow params under this prefix."""
    return _flat(prefix, {"class": component.target, **component.params})


def _traits(learner: Learner) -> Config:
    """The learner's settings, such as `scale`, that differ from their defaults."""
    return {t: getattr(learner, t) for t in TRAITS if getattr(learner, t) != getattr(Learner, t)}


def _flat(prefix: str, values: Config) -> Config:
    """Flatten nested values into dotted keys under this prefix, each with its text."""
    return {key: written(value) for key, value in leaves(values, prefix)} if values else {}
