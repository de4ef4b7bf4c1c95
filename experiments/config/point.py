"""One point of a sweep: a recipe, the cases and the protocol that will test it."""

from dataclasses import asdict, dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any

from experiments.config.datasets import Dataset
from experiments.config.options import Config
from experiments.config.params import protocol_params, recipe_params, task_params
from experiments.config.provenance import code_hash
from rockburst.cases.table import Cases
from rockburst.evaluation import protocols
from rockburst.evaluation.scoring import Evaluation
from rockburst.learning.recipe import Protocol, Recipe
from rockburst.task.digest import digest

MODEL_AXES = ("learner", "sampler", "fusion", "features", "tuning", "preprocess")
USUAL = {"tuning": "none", "preprocess": "none", "protocol": "site", "seed": "0"}
"""The values that a run's name leaves out."""
SEED_NAMES = ("seed", "random_seed", "random_state")
SHARED_CODE = ("rockburst.evaluation.scoring", "rockburst.serving")


@dataclass(frozen=True, eq=False)
class Point:
    """One combination of a sweep's options, which becomes one run."""

    labels: dict[str, str]
    """The option chosen on each of `MODEL_AXES`."""
    recipe: Recipe
    dataset: Dataset
    protocol: Protocol
    model_name: str
    """The recipe in a few words, whatever its seed."""
    tags: dict[str, str]
    data_params: Config = field(default_factory=dict)
    """How the cases were made or read."""
    doubt: str = ""
    """Why its run may not be promoted until the user chooses a protocol, or ""."""

    @cached_property
    def params(self) -> dict[str, str]:
        """All that is fitted, and how it is tested. A key that does not apply is absent."""
        task = self.dataset.cases.task
        params = {
            "data": self.dataset.kind,
            **self.labels,
            "dataset": self.dataset.cases.name,
            **self.data_params,
            **task_params(task, self.recipe.members[0].features),
            **recipe_params(self.recipe),
            **protocol_params(self.protocol),
        }
        return {key: str(value) for key, value in params.items()}

    @cached_property
    def name(self) -> str:
        """The run's name: the model's, with the protocol and the seed if they are unusual."""
        unusual = [
            f"{k}={self.params[k]}" for k in ("protocol", "seed") if self.params[k] != USUAL[k]
        ]
        if self.protocol.clean:
            unusual.append("clean")
        return " ".join([self.model_name, *unusual])

    @cached_property
    def recipe_key(self) -> str:
        """A hash of the recipe that is the same for every seed."""
        recipe = _unseeded(asdict(self.recipe), self.recipe.members[0].seed)
        return digest(self.labels, recipe, self.params.get("features.formulas"))

    @cached_property
    def comparison(self) -> str:
        """A hash that is the same for all runs on the same cases and folds."""
        cases = self.dataset.cases
        return digest(cases.hash, _folds(cases, replace(self.protocol, local_cases=())))

    @cached_property
    def code(self) -> str:
        """A hash of the code and of the libraries' versions that its result depends on."""
        return code_hash((*SHARED_CODE, *dict.fromkeys(self.recipe.targets)))

    @cached_property
    def key(self) -> str:
        """The run's identity: its config, data, code and library versions."""
        task = self.dataset.cases.task
        return digest(self.params, self.recipe_key, task, self.comparison, self.code)

    def evaluation(self) -> Evaluation:
        """Make the job that fits and scores this point. Raise `Inapplicable` if it cannot."""
        cases, member = self.dataset.cases, self.recipe.members[0]
        sampling = (member.sampler, member.seed) if self.protocol.samples_first else ()
        splits = _make_splits(cases, self.protocol, *sampling)
        evaluation = Evaluation(self.recipe, splits, self.protocol.local_cases)
        evaluation.check()
        return evaluation


def _unseeded(values: Any, seed: int) -> Any:
    """The values with None wherever they hold the seed, as `random_state: ${seed}` does."""
    if isinstance(values, list | tuple):
        return [_unseeded(each, seed) for each in values]
    if not isinstance(values, dict):
        return values
    return {
        key: None if key in SEED_NAMES and value == seed else _unseeded(value, seed)
        for key, value in values.items()
    }


@lru_cache
def _folds(cases: Cases, protocol: Protocol) -> str:
    """Check that the cases can be split this way, and hash the protocol and its folds."""
    protocols.check(cases, protocol)
    folds = [] if protocol.samples_first else [each.folds for each in _make_splits(cases, protocol)]
    return digest(protocol, folds)


_make_splits = lru_cache(protocols.make_splits)
