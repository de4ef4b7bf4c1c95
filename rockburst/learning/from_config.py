"""From the values of the YAML files to a recipe, for a sweep and for the Python interface alike."""

from collections.abc import Mapping, Set
from dataclasses import replace
from typing import Any

from rockburst.learning.recipe import (
    RANDOM_SEARCH,
    TRAITS,
    Component,
    Learner,
    MemberRecipe,
    Recipe,
    Step,
    Tuning,
)

Config = Mapping[str, Any]


def recipe_from_config(
    config: Config,
    features: tuple[str, ...],
    meta_file: Config | None = None,
    given: Set[str] = frozenset(),
) -> Recipe:
    """Make the recipe that a config describes.

    Args:
        config: The sections `learner`, `preprocess`, `sampler`, `fusion`, `tuning` and `caution`,
            laid out as in `conf/`, and the `seed`.
        features: The names of the features that the learners see.
        meta_file: For a stack, the values of the learner that `fusion.meta` names.
        given: The dotted keys that the user set, such as `learner.rf.params.max_depth`. Such a
            value wins over a paper's, and is not searched.
    """
    tuning, fusion = config["tuning"], dict(config["fusion"])
    paper = paper_in_use(tuning)
    steps, steps_space = _steps(config["preprocess"], given)
    sampler = Component.from_config(config["sampler"])
    members = []
    for name, file in config["learner"].items():
        own = _given_in(f"learner.{name}", file, given)
        search = _search(tuning, _space(file, tuning["space"], own) | steps_space)
        learner = _learner(name, file, paper, own)
        members.append(MemberRecipe(learner, features, sampler, search, config["seed"], steps))

    meta, meta_name, meta_params = None, fusion.pop("meta", None), fusion.pop("meta_params", {})
    if meta_file:
        file = {**meta_file, "params": meta_file.get("params", {}) | meta_params}
        keys = {f"meta.params.{name}" for name in meta_params} | (given & {"seed"})
        meta = _learner(meta_name, file, paper, _given_in("meta", file, keys))
    return Recipe(
        tuple(members), Component(fusion.pop("_target_"), fusion), config["caution"], meta
    )


def paper_in_use(tuning: Config) -> str | None:
    """Name the paper whose section of each learner's file this `tuning` uses, if any."""
    return tuning["space"] if tuning["search"] and tuning["space"] else tuning["paper"]


def step_from_file(name: str, file: Config) -> Step:
    """Make the step of preprocessing that a file's values describe."""
    return Step(file["_target_"], file.get("params", {}), name, file.get("scale", False))


def _given_in(prefix: str, file: Config, given: Set[str]) -> set[str]:
    """The keys of one file that the user set, such as `scale`, `params` and `params.max_depth`."""
    paths = [
        key.removeprefix(f"{prefix}.").split(".") for key in given if key.startswith(f"{prefix}.")
    ]
    if "seed" in given and file.get("seed_param"):
        paths.append(["params", file["seed_param"]])
    return {".".join(path[:depth]) for path in paths for depth in (1, 2, 3)}


def _learner(name: str, file: Config, paper: str | None, given: Set[str]) -> Learner:
    """The learner with its own parameters or a paper's. What the user gave wins over both."""
    learner, fixed = Learner.from_file(name, file, paper), file.get("fixed", {})
    params = {k: v for k, v in learner.params.items() if f"params.{k}" not in given or k in fixed}
    for section in ("fixed", "params"):
        params |= {k: v for k, v in file.get(section, {}).items() if f"{section}.{k}" in given}
    own_traits = [name for name in TRAITS if name in given and f"{paper}.{name}" not in given]
    traits = {name: file.get(name, getattr(Learner, name)) for name in own_traits}
    return replace(learner, params=params, **traits)


def _steps(files: Config, given: Set[str]) -> tuple[tuple[Step, ...], dict[str, Any]]:
    """The chain of preprocessing, and the space in which a search may vary its parameters."""
    steps = []
    space: dict[str, Any] = {}
    for name, file in files.items():
        step = step_from_file(name, file)
        own = _space(file, None, _given_in(f"preprocess.{name}", file, given))
        space |= {step.prefix + parameter: values for parameter, values in own.items()}
        steps.append(step)
    return tuple(steps), space


def _space(file: Config, paper: str | None, given: Set[str]) -> dict[str, Any]:
    """A file's own space or a paper's, without the parameters that the user gave a value."""
    section, prefix = (file.get(paper, {}), f"{paper}.") if paper else (file, "")
    space = {}
    for name, values in section.get("space", {}).items():
        has_value = given & {f"fixed.{name}", f"params.{name}", f"{prefix}params.{name}"}
        if values is not None and (f"{prefix}space.{name}" in given or not has_value):
            space[name] = values
    return space


def _search(tuning: Config, space: dict[str, Any]) -> Tuning | None:
    """Make the settings of a parameter search, or None if it is off or the space is empty."""
    search = Component.from_config(tuning["search"]) if tuning["search"] else None
    if not (search and space):
        return None
    halving = tuning["halving"] and search.target == RANDOM_SEARCH
    return Tuning(search, space, tuning["trials"], tuning["folds"], tuning["metric"], halving)
