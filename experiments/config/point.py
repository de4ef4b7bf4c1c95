"""One point of a sweep: a recipe, the cases and the protocol that will test it."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from hydra.core.config_loader import ConfigLoader

from experiments.config.datasets import Dataset
from experiments.config.options import Config, option
from experiments.execution.provenance import code_hash
from rockburst.cases.table import Cases
from rockburst.digest import digest
from rockburst.errors import UserError
from rockburst.evaluation import protocols
from rockburst.evaluation.scoring import Evaluation
from rockburst.recipe import Component, Learner, MemberRecipe, Protocol, Recipe, Tuning
from rockburst.schema import FEATURES

MODEL_AXES = ("learner", "sampler", "fusion", "features", "tuning")
USUAL = {"tuning": "none", "protocol": "site", "seed": "0"}
LEARNER_TRAITS = ("scale", "site_weights", "seed_param", "min_per_grade", "max_cases")


@dataclass(frozen=True, eq=False)
class Point:
    labels: dict[str, str]
    """The option chosen on each of `MODEL_AXES`."""
    recipe: Recipe
    dataset: Dataset
    protocol: Protocol
    model_name: str
    """The recipe in a few words, whatever its seed."""
    tags: dict[str, str]

    @cached_property
    def params(self) -> dict[str, str]:
        return {
            "data": self.dataset.kind,
            **self.labels,
            "protocol": self.protocol.name,
            "seed": str(self.recipe.members[0].seed),
        }

    @cached_property
    def name(self) -> str:
        unusual = [
            f"{k}={self.params[k]}" for k in ("protocol", "seed") if self.params[k] != USUAL[k]
        ]
        return " ".join([self.model_name, *unusual, *["clean"] * self.protocol.clean])

    @cached_property
    def recipe_key(self) -> str:
        """The same for every seed."""
        members = tuple(replace(member, seed=0) for member in self.recipe.members)
        return digest(self.labels, replace(self.recipe, members=members))

    @cached_property
    def comparison(self) -> str:
        """The same for runs on the same cases and folds."""
        return digest(self.dataset.cases.hash, _folds(self.dataset.cases, self.protocol))

    @cached_property
    def key(self) -> str:
        """The run's identity: its config, data, code and library versions."""
        code = code_hash(
            ("experiments.tracking.runs", "rockburst.model.fitted", *self.recipe.targets)
        )
        data = self.dataset.cases.name
        return digest(self.params, self.recipe_key, data, self.comparison, code)

    def evaluation(self) -> Evaluation:
        cases, member = self.dataset.cases, self.recipe.members[0]
        sampling = (member.sampler, member.seed) if self.protocol.samples_first else ()
        evaluation = Evaluation(self.recipe, _assign(cases, self.protocol, *sampling))
        evaluation.check()
        return evaluation


def make_point(
    config: Config, dataset: Dataset, tags: dict[str, str], loader: ConfigLoader
) -> Point:
    protocol = Protocol(**config["protocol"])
    if protocol.name == "site" and not dataset.cases.has_sites:
        protocol = replace(protocol, name="rock")
    features = tuple(config["features"]["names"])
    if not features or set(features) - set(FEATURES):
        raise UserError(f"features.names must be some of {', '.join(FEATURES)}.")
    tuning, sampler = config["tuning"], _component(config["sampler"])
    paper = tuning["space"] if tuning["search"] else tuning["paper"]
    members = tuple(
        MemberRecipe(
            _learner(name, file, paper), features, sampler, _tuning(file, tuning), config["seed"]
        )
        for name, file in config["learner"].items()
    )
    fusion = dict(config["fusion"])
    meta = None
    if name := fusion.pop("meta", None):
        if list(files := option(loader, "learner", name)) != [name]:
            raise UserError(f"A meta-model is one learner, and {name} is a pool.")
        meta = _learner(name, files[name], paper)
    recipe = Recipe(members, Component(fusion.pop("_target_"), fusion), config["caution"], meta)
    labels = {axis: config["labels"][axis] for axis in MODEL_AXES}
    return Point(labels, recipe, dataset, protocol, _model_name(labels, config), tags)


def _model_name(labels: dict[str, str], config: Config) -> str:
    """Such as `rf/smote/none/m1 rf.max_depth=3`."""
    axes = {*MODEL_AXES, "caution"} - (set() if config["tuning"]["search"] else {"tuning"})
    changes = [
        f"{key.removeprefix('learner.').replace('.params.', '.')}={value}"
        for key, value in config["changes"].items()
        if key.partition(".")[0] in axes
    ]
    options = [value for axis, value in labels.items() if USUAL.get(axis) != value]
    return " ".join(["/".join(options), *changes])


def _component(config: Config) -> Component | None:
    params = dict(config)
    target = params.pop("_target_")
    return Component(target, params) if target else None


def _learner(name: str, file: Config, paper: str | None) -> Learner:
    """The learner with its own parameters, or with a paper's over the library's defaults."""
    if not isinstance(file, dict) or "_target_" not in file:
        raise UserError(f"The file of learner {name} must hold `{name}:` with a `_target_` in it.")
    section = file.get(paper, {}) if paper else file
    traits = {key: value for key, value in (file | section).items() if key in LEARNER_TRAITS}
    params = file.get("fixed", {}) | section.get("params", {})
    return Learner(file["_target_"], params, name, **traits)


def _tuning(file: Config, tuning: Config) -> Tuning | None:
    space = (file.get(tuning["space"], {}) if tuning["space"] else file).get("space")
    if not (tuning["search"] and space):
        return None
    return Tuning(tuning["search"], space, tuning["trials"], tuning["folds"], tuning["metric"])


@lru_cache
def _folds(cases: Cases, protocol: Protocol) -> str:
    protocols.check(cases, protocol)
    folds = [] if protocol.samples_first else [each.folds for each in _assign(cases, protocol)]
    return digest(protocol, folds)


_assign = lru_cache(protocols.assign)
