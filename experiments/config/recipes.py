"""From a point's settings to the recipe that is fitted."""

from dataclasses import replace

from experiments.config.checks import schema
from experiments.config.checks.validation import validate
from experiments.config.composing.composition import Composer, Composition
from rockburst.errors import UserError
from rockburst.learning.recipe import TRAITS, Component, Learner, MemberRecipe, Recipe, Tuning


def make_recipe(
    settings: schema.Settings,
    features: tuple[str, ...],
    composition: Composition,
    composer: Composer,
) -> Recipe:
    sampler = _component(settings.sampler) if settings.sampler.target else None
    members = []
    for name, file in settings.learner.items():
        changed = _changed(name, file, composition.changed)
        learner = _learner(name, file, settings.tuning.variant, changed)
        tuning = _tuning(file, settings.tuning, changed)
        members.append(MemberRecipe(learner, features, sampler, tuning, settings.seed))
    meta = _meta(settings, composition, composer)
    return Recipe(tuple(members), _component(settings.fusion), settings.caution.model_dump(), meta)


def _changed(name: str, file: schema.Learner, keys: set[str]) -> set[str]:
    """The keys of a learner's file that the user set, such as `scale` or `params.max_depth`."""
    paths = [key.split(".")[2:] for key in keys if key.startswith(f"learner.{name}.")]
    if "seed" in keys:
        paths.append(["params", str(file.seed_param)])
    return {".".join(path[:depth]) for path in paths for depth in (1, 2, 3)}


def _component(section: schema.Component) -> Component:
    return Component(str(section.target), dict(section.model_extra or {}))


def _learner(name: str, file: schema.Learner, paper: str | None, changed: set[str]) -> Learner:
    """The learner with its own parameters or a paper's. What the user `changed` wins over both."""
    learner = Learner.from_file(name, file.model_dump(by_alias=True, exclude_unset=True), paper)
    params = {
        k: v for k, v in learner.params.items() if f"params.{k}" not in changed or k in file.fixed
    }
    for section, values in (("fixed", file.fixed), ("params", file.params)):
        params |= {key: value for key, value in values.items() if f"{section}.{key}" in changed}
    traits = {t: getattr(file, t) for t in TRAITS if t in changed and f"{paper}.{t}" not in changed}
    return replace(learner, params=params, **traits)


def _tuning(file: schema.Learner, tuning: schema.Tuning, changed: set[str]) -> Tuning | None:
    """The search over the learner's space, less the parameters that the user gave a value."""
    own = f"{tuning.space}." if tuning.space else ""
    space = {
        name: values
        for name, values in (getattr(file, tuning.space) if tuning.space else file).space.items()
        if values is not None
        if f"{own}space.{name}" in changed
        or not changed & {f"fixed.{name}", f"params.{name}", f"{own}params.{name}"}
    }
    if not (tuning.search and space):
        return None
    return Tuning(tuning.search, space, tuning.trials, tuning.folds, tuning.metric)


def _meta(
    settings: schema.Settings, composition: Composition, composer: Composer
) -> Learner | None:
    if not (name := settings.fusion.meta):
        return None
    config = composer.resolve(composition.config | {"learner": composer.option("learner", name)})
    files = {key: values for key, values in config["learner"].items() if "_target_" in values}
    if len(files) != 1:
        raise UserError(f"A meta-model is one learner, and {name} is a pool.")
    ((key, values),) = files.items()
    file = validate(schema.Learner, values, f"learner.{key}")
    own = settings.fusion.meta_params
    file = file.model_copy(update={"params": file.params | own})
    keys = {f"learner.{name}.params.{each}" for each in own} | (composition.changed & {"seed"})
    return _learner(name, file, settings.tuning.variant, _changed(name, file, keys))
