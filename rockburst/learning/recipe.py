"""What to fit and how to test it, as plain values that hash and store as JSON."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pkgutil import resolve_name
from typing import Any, Self

from rockburst.errors import MissingLibrary
from rockburst.learning.libraries import explaining_missing_libraries
from rockburst.learning.renamed import with_current_names, with_current_parameters
from rockburst.task.digest import digest

DEFAULT_RISK = 0.2
TRAITS = ("scale", "site_weights", "balanced", "seed_param", "min_per_grade", "max_cases")
RANDOM_SEARCH = "optuna.samplers.RandomSampler"
NAMED_SEARCHES = {"random": RANDOM_SEARCH, "tpe": "optuna.samplers.TPESampler"}
"""Stored recipes and users' files may give these two searches by a word."""


@dataclass(frozen=True)
class Component:
    """A class, by its import path, and the arguments to build it with."""

    target: str
    params: dict[str, Any] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "target", with_current_names(self.target))
        object.__setattr__(self, "params", with_current_names(self.params))

    @staticmethod
    def from_config(config: Mapping[str, Any]) -> Component | None:
        """Read a mapping with a `_target_`, which is null for no component."""
        params = {name: value for name, value in config.items() if name != "_target_"}
        return Component(config["_target_"], params) if config["_target_"] else None

    def build(self, **changes: Any) -> Any:
        """Call its class with its arguments, and with these changes to them.

        An argument that is a mapping with a `_target_` is built too, as Hydra would.
        """
        with explaining_missing_libraries():
            return _built({"_target_": self.target, **self.params, **changes})

    def build_seeded(self, seed: int) -> Any:
        """Build it, and give the seed to each `random_state` in it that has no value."""
        built = self.build()
        if hasattr(built, "get_params"):
            params = built.get_params()
            unseeded = [n for n in params if n.endswith("random_state") and params[n] is None]
            built.set_params(**dict.fromkeys(unseeded, seed))
        return built

    @property
    def targets(self) -> tuple[str, ...]:
        """The import paths of its class, and of those among its arguments."""
        return (self.target, *_nested_targets(self.params))


@dataclass(frozen=True)
class Learner(Component):
    """A classifier, with how its rows are scaled and weighed and how it is seeded."""

    name: str = ""
    scale: bool = False
    """Standardise the features."""
    site_weights: bool = False
    """Weigh each row down by the size of its site."""
    seed_param: str | None = None
    min_per_grade: int = 1
    """A grade with fewer rows than this is left out of the fit."""
    max_cases: int | None = None
    balanced: bool = False
    """Weigh the rows so that every grade counts equally."""

    @classmethod
    def from_file(cls, name: str, file: Mapping[str, Any], paper: str | None = None) -> Self:
        """Read a learner with its own parameters, or with a paper's over the defaults."""
        section = file.get(paper, {}) if paper else file
        traits = {key: value for key, value in {**file, **section}.items() if key in TRAITS}
        return cls(
            file["_target_"], file.get("fixed", {}) | section.get("params", {}), name, **traits
        )


@dataclass(frozen=True)
class Step(Component):
    """One step of preprocessing: a transformer of columns, or a remover of training rows."""

    name: str = ""
    scale: bool = False
    """Standardise the columns that it is given."""

    @property
    def prefix(self) -> str:
        """What stands before the name of each of its parameters in a search."""
        return f"preprocess.{self.name}."

    def own(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """Pick its own parameters out of a search's space or result, without their prefix."""
        return {
            n.removeprefix(self.prefix): v for n, v in values.items() if n.startswith(self.prefix)
        }


def learners_own(values: Mapping[str, Any]) -> dict[str, Any]:
    """Pick the learner's parameters out of a search's space or result, and leave the steps'."""
    return {name: value for name, value in values.items() if not name.startswith("preprocess.")}


@dataclass(frozen=True)
class Tuning:
    """A search for the parameters of a member's learner and of its steps."""

    search: Component
    """One of Optuna's samplers, or a function that minimises over bounds."""
    space: dict[str, Any]
    trials: int
    """The budget: how many sets of parameters are evaluated."""
    folds: int | None
    """None uses the protocol's own folds, so that searches share their fits."""
    metric: str
    halving: bool = False
    """Whether the worse trials are dropped after each fold. Only a random search can do that."""

    @classmethod
    def from_dict(cls, values: dict[str, Any]) -> Self:
        """Read what `dataclasses.asdict` gave, or an older recipe whose search is a word."""
        search = values["search"]
        settings: dict[str, Any] = {"halving": search == "random"} | values
        if isinstance(search, str):
            settings["search"] = Component(NAMED_SEARCHES[search])
        else:
            settings["search"] = Component(**search)
        return cls(**settings)


@dataclass(frozen=True)
class Preparation:
    """What is done to training rows before a learner sees them. Learners share the result."""

    steps: tuple[Step, ...]
    features: tuple[str, ...]
    """Those that the steps are fitted on. With no steps, it is empty."""
    sampler: Component | None
    seed: int

    @property
    def targets(self) -> tuple[str, ...]:
        """The import paths of its classes."""
        parts = filter(None, (*self.steps, self.sampler))
        return tuple(target for part in parts for target in part.targets)


@dataclass(frozen=True)
class MemberRecipe:
    """One learner with its preprocessing, sampler, features and parameters."""

    learner: Learner
    features: tuple[str, ...]
    sampler: Component | None = None
    tuning: Tuning | None = None
    seed: int = 0
    preprocess: tuple[Step, ...] = ()

    @cached_property
    def key(self) -> str:
        """A hash of all its values."""
        return digest(self.learner, self.features, self.preparation, self.tuning)

    @property
    def preparation(self) -> Preparation:
        """The part of this recipe that does not depend on its learner."""
        features = self.features if self.preprocess else ()
        return Preparation(self.preprocess, features, self.sampler, self.seed)

    @property
    def targets(self) -> tuple[str, ...]:
        """The import paths of its classes, and of its search."""
        searching = self.tuning.search.targets if self.tuning else ()
        return (*self.learner.targets, *self.preparation.targets, *searching)

    def tuned(self, params: dict[str, Any]) -> Self:
        """Give this recipe with these parameters in place of its search."""
        learner = replace(self.learner, params=self.learner.params | learners_own(params))
        steps = tuple(
            replace(each, params=each.params | each.own(params)) for each in self.preprocess
        )
        return replace(self, learner=learner, preprocess=steps, tuning=None)


@dataclass(frozen=True)
class Protocol:
    """How cases are divided into training and test rows."""

    name: str = "site"
    folds: int = 5
    repeats: int = 3
    seed: int = 0
    clean: bool = False
    """Under `paper`, drop repeats and oversample after the split. Rocks still leak."""
    local_cases: tuple[int, ...] = ()
    """Also score each recipe after it has been shown this many of a site's own cases."""
    normalise: bool = False
    """Under `paper`, scale each input to its range before it is resampled."""

    @property
    def leaky(self) -> bool:
        """Whether training rows may give test rows away, as in the papers' split."""
        return self.name == "paper"

    @property
    def samples_first(self) -> bool:
        """Whether the sampler runs before the split, so that synthetic rows are tested."""
        return self.leaky and not self.clean


@dataclass(frozen=True)
class Recipe:
    """A whole model: its members, their fusion and how cautious its answers are."""

    members: tuple[MemberRecipe, ...]
    fusion: Component
    caution: dict[str, Any]
    meta: Learner | None = None

    @property
    def targets(self) -> tuple[str, ...]:
        """The import paths of all the classes that the config names."""
        parts = filter(None, (self.fusion, self.meta, *self.members))
        return tuple(target for part in parts for target in part.targets)

    def check_installed(self) -> None:
        """Raise `MissingLibrary` if this machine lacks any of its classes, or their libraries."""
        for target in self.targets:
            try:
                with explaining_missing_libraries():
                    resolve_name(target)
            except (ImportError, AttributeError) as error:
                raise MissingLibrary(f"{target} cannot be imported here ({error})") from None

    @classmethod
    def from_dict(cls, values: dict[str, Any]) -> Self:
        """Read what `dataclasses.asdict` gave. A recipe of format 1 takes the default risk."""
        members = tuple(
            MemberRecipe(
                Learner(**member["learner"]),
                tuple(member["features"]),
                member["sampler"] and Component(**member["sampler"]),
                member["tuning"] and Tuning.from_dict(member["tuning"]),
                member["seed"],
                tuple(Step(**step) for step in member.get("preprocess", ())),
            )
            for member in values["members"]
        )
        meta = values["meta"] and Learner(**values["meta"])
        stored = values["caution"]
        caution = {"risk": stored.get("risk", DEFAULT_RISK), "level": stored["level"]}
        return cls(members, Component(**values["fusion"]), caution, meta)


def _built(value: Any) -> Any:
    """Replace each mapping that has a `_target_`, at any depth, by the object it names."""
    if isinstance(value, list):
        return [_built(each) for each in value]
    if not isinstance(value, dict):
        return value
    arguments = {name: _built(each) for name, each in value.items()}
    if "_target_" not in arguments:
        return arguments
    target, positional = resolve_name(arguments.pop("_target_")), arguments.pop("_args_", ())
    arguments = with_current_parameters(target, arguments)
    if arguments.pop("_partial_", False):
        return partial(target, *positional, **arguments)
    nested = {name: arguments.pop(name) for name in list(arguments) if "__" in name}
    built = target(*positional, **arguments)
    for name, each in nested.items():
        _set_nested(built, name, each)
    return built


def _set_nested(estimator: Any, name: str, value: Any) -> None:
    """Set a parameter of one of an estimator's parts, such as a pipeline's `clf__C`."""
    path, parameter = name.rsplit("__", 1)
    part = estimator.get_params().get(path)
    if not hasattr(part, "set_params"):
        raise ValueError(f"{type(estimator).__name__} has no step {path}, so {name} cannot be set.")
    part.set_params(**with_current_parameters(type(part), {parameter: value}))


def _nested_targets(value: Any) -> list[str]:
    """List the import paths under every `_target_` in nested mappings and lists."""
    if isinstance(value, dict):
        own = [value["_target_"]] if "_target_" in value else []
        return own + _nested_targets(list(value.values()))
    return [t for each in value for t in _nested_targets(each)] if isinstance(value, list) else []
