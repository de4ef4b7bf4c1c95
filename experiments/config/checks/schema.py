"""What each setting may be, so that a slip stops a sweep before it starts."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)

from experiments.config.options import Config
from rockburst.learning.from_config import paper_in_use
from rockburst.learning.recipe import NAMED_SEARCHES, RANDOM_SEARCH
from rockburst.learning.scores import TUNABLE


def _not_a_bool(value: Any) -> Any:
    """Refuse true or false where a number is wanted, and let any other value through."""
    if isinstance(value, bool):
        raise ValueError("must be a number")
    return value


Whole = Annotated[int, BeforeValidator(_not_a_bool)]
Number = Annotated[float, BeforeValidator(_not_a_bool), Field(allow_inf_nan=False)]
Share = Annotated[Number, Field(gt=0, lt=1)]
Seed = Annotated[Whole, Field(ge=0, le=2**31 - 1_001)]
Repeats = Annotated[Whole, Field(ge=1, le=1000)]
Paper = Literal["ensembles", "shallow"]
Split = Literal["site", "time", "rock", "case", "paper"]


class Section(BaseModel):
    """A part of the config, which refuses any key that it does not list."""

    # YAML reads a sheet or a header called 2024 as a number.
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


class Data(Section):
    """Which cases are used, and how their file is read."""

    kind: str
    path: str | None = None
    extra: str | None = None
    order: str | None = None
    allow: list[str] = []
    test: str | None = None
    test_options: Config = {}
    columns: dict[str, str] = {}
    grades: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    stresses: Literal["in-situ", "induced"] | None = None
    compression: Literal["positive", "negative"] | None = None
    unreadable: Literal["wrong", "missing"] | None = None
    rows: Whole = Field(default=320, ge=1, le=100_000)
    seed: Seed = 0


class Component(Section):
    """A class, and its arguments beside it."""

    model_config = ConfigDict(extra="allow")
    target: str | None = Field(alias="_target_")


class Fusion(Component):
    """A fusion's class with its arguments, and a stack's meta-model."""

    target: str = Field(alias="_target_")
    meta: str | None = None
    meta_params: Config = {}


class FusionParams(Section):
    """The arguments of the fusions in `rockburst.fusion`."""

    model_config = ConfigDict(extra="allow", strict=True)
    steps: int = Field(default=25, ge=1, le=10_000)
    score: Literal["accuracy", "precision", "recall", "f1"] = "accuracy"
    by_fold: bool = False


class Range(Section):
    """The numbers that a search may give one parameter."""

    low: int | float
    high: int | float
    step: int | float | None = Field(default=None, gt=0)
    log: bool = False

    @model_validator(mode="after")
    def _can_be_searched(self) -> Self:
        """Refuse a backwards range, or a log range that has a step or is not above 0."""
        if self.low > self.high or (self.log and (self.low <= 0 or self.step)):
            raise ValueError("must rise from low to high and, with log, lie above 0 with no step")
        return self


class Searchable(Section):
    """The arguments of a learner or a step, and the values that a search may give them."""

    params: Config = {}
    space: dict[str, Any] = {}
    scale: bool = False

    @field_validator("space")
    @classmethod
    def _choices_or_ranges(cls, space: Config) -> Config:
        """Refuse a searched parameter that has neither a list of choices nor a valid range."""
        for name, values in space.items():
            if values is not None and not (isinstance(values, list) and values):
                try:
                    Range.model_validate(values)
                except ValidationError:
                    raise ValueError(
                        f"must give {name} a list of choices, or a `low` and a higher `high`, "
                        "perhaps with a `step` or, above 0, with `log: true`"
                    ) from None
        return space


class Step(Searchable):
    """One step of `preprocess`."""

    target: str = Field(alias="_target_")


class Variant(Searchable):
    """A learner's own parameters, or a paper's."""

    seed_param: str | None = None
    site_weights: bool = False
    balanced: bool = False
    min_per_grade: Whole = Field(default=1, ge=1)
    max_cases: Whole | None = Field(default=None, ge=1)


class Learner(Variant):
    """One learner's file."""

    target: str = Field(alias="_target_")
    fixed: Config = {}
    ensembles: Variant = Variant()
    shallow: Variant = Variant()


class Features(Section):
    """The features that the learners see."""

    names: list[str] | str
    """Features, or the name of a subset."""


class Search(Component):
    """One of Optuna's samplers or a function, and its arguments beside it."""

    target: str = Field(alias="_target_")


def _named_search(value: Any) -> Any:
    """Expand a search's short name, such as `tpe`, to a mapping that names its class."""
    if not isinstance(value, str):
        return value
    if value not in NAMED_SEARCHES:
        raise ValueError("must be random, tpe, or a mapping with a `_target_`")
    return {"_target_": NAMED_SEARCHES[value]}


class Tuning(Section):
    """Where learners' parameters come from: their files, a paper or a search."""

    paper: Paper | None = None
    search: Annotated[Search | None, BeforeValidator(_named_search)] = None
    space: Paper | None = None
    trials: Whole = Field(default=20, ge=1, le=10_000)
    halving: bool = True
    folds: Whole | None = Field(default=None, ge=2, le=20)
    metric: Literal[tuple(TUNABLE)] = "rps"  # type: ignore[valid-type]

    @property
    def is_random(self) -> bool:
        """Whether the search is a random one, whose trials do not depend on each other."""
        return self.search is not None and self.search.target == RANDOM_SEARCH

    @property
    def variant(self) -> str | None:
        """The paper whose section of a learner's file is used."""
        return paper_in_use(dict(self))


class Protocol(Section):
    """How the cases are divided into training and test rows."""

    name: Split
    folds: Whole = Field(ge=3, le=20)
    repeats: Repeats
    seed: Seed
    clean: bool = False
    normalise: bool = False
    gap: Whole = Field(default=0, ge=0)
    learning: bool = False
    local_cases: list[Annotated[Whole, Field(ge=1, le=2000)]] = []


class Caution(Section):
    """How cautious the plan and the range are."""

    risk: Share
    level: Share


class Promotion(Section):
    """What a run must reach to become the champion."""

    confidence: Share
    at_least: dict[str, Number | None] = {}
    at_most: dict[str, Number | None] = {}

    @field_validator("at_least", "at_most")
    @classmethod
    def _never_the_outside_test(cls, limits: Config) -> Config:
        """Refuse a limit on a `test_` metric: the outside table must not choose the model."""
        if any(metric.startswith("test_") for metric in limits):
            raise ValueError("must name no test_ metric, because nothing is chosen by data.test")
        return limits


class Registry(Section):
    """Where the best model is registered."""

    name: str | None = None

    @field_validator("name")
    @classmethod
    def _fits_a_uri(cls, name: str | None) -> str | None:
        """Refuse a registered model's name that could not stand in a `models:/` URI."""
        if name is not None and not re.fullmatch(r"[\w.-]{1,200}", name):
            raise ValueError("must be at most 200 letters, digits and . _ -")
        return name


class Cluster(Section):
    """How the work is divided under a launcher."""

    jobs: Whole = Field(default=16, ge=1, le=1000)


class Settings(Section):
    """The whole config of one point."""

    task: Config
    """`make_task` checks it."""
    data: Data
    preprocess: dict[str, Step] = {}
    sampler: Component
    learner: dict[str, Learner]
    fusion: Fusion
    features: Features
    tuning: Tuning
    protocol: Protocol
    caution: Caution
    promotion: Promotion
    seed: Seed = 0
    workers: Whole | None = Field(default=None, ge=1, le=1024)
    cache_gb: Number = Field(default=5, gt=0)
    registry: Registry = Registry()
    cluster: Cluster = Cluster()


WHOLE_SWEEP = ("promotion", "workers", "cache_gb", "registry", "cluster")
"""The settings that are the same for every point."""


class Preset(Section):
    """The file of an `experiment`: the grids of points that it sweeps."""

    grids: list[Config] = Field(default=[{}], min_length=1)
    common: Config = {}
    repeats: dict[Split, Repeats] = {}
    searches: Config = {}
    """Settings of `tuning`, for when the command line asks for a search."""
    paper: Config | None = None

    @model_validator(mode="after")
    def _tags_are_mappings(self) -> Self:
        """Refuse a named sweep whose `tags` are not a mapping of names to values."""
        if not all(isinstance(grid.get("tags", {}), dict) for grid in (*self.grids, self.common)):
            raise ValueError("must give `tags` as names with their values")
        return self
