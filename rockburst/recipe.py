"""What to fit and how to test it, as plain values that hash and store as JSON."""

from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import Any, Self


@dataclass(frozen=True)
class Component:
    """A class, by its import path, and the arguments to build it with."""

    target: str
    params: dict[str, Any] = field(default_factory=dict, hash=False)

    def build(self, **changes: Any) -> Any:
        return resolve_name(self.target)(**{**self.params, **changes})


@dataclass(frozen=True)
class Learner(Component):
    name: str = ""
    scale: bool = False
    """Standardise the features."""
    site_weights: bool = False
    """Weigh each row down by the size of its site."""
    seed_param: str | None = None
    min_per_grade: int = 1
    """A grade with fewer rows than this is left out of the fit."""
    max_cases: int | None = None


@dataclass(frozen=True)
class Tuning:
    search: str
    space: dict[str, Any]
    trials: int
    folds: int
    metric: str


@dataclass(frozen=True)
class MemberRecipe:
    """One learner with its sampler, features and parameters."""

    learner: Learner
    features: tuple[str, ...]
    sampler: Component | None = None
    tuning: Tuning | None = None
    seed: int = 0

    @property
    def targets(self) -> tuple[str, ...]:
        return tuple(part.target for part in (self.learner, self.sampler) if part)


@dataclass(frozen=True)
class Protocol:
    name: str = "site"
    folds: int = 5
    repeats: int = 3
    seed: int = 0
    clean: bool = False
    """Under `paper`, drop repeats and oversample after the split. Rocks still leak."""

    @property
    def leaky(self) -> bool:
        return self.name == "paper"

    @property
    def samples_first(self) -> bool:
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
        own = (part.target for part in (self.fusion, self.meta) if part)
        return (*own, *(target for member in self.members for target in member.targets))

    @classmethod
    def from_dict(cls, values: dict[str, Any]) -> Self:
        """The inverse of `dataclasses.asdict`."""
        members = tuple(
            MemberRecipe(
                Learner(**member["learner"]),
                tuple(member["features"]),
                member["sampler"] and Component(**member["sampler"]),
                member["tuning"] and Tuning(**member["tuning"]),
                member["seed"],
            )
            for member in values["members"]
        )
        meta = values["meta"] and Learner(**values["meta"])
        return cls(members, Component(**values["fusion"]), values["caution"], meta)
