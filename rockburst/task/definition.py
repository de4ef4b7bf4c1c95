"""A `Task` says what a table means.

Numeric code sees a table as an array with one column for each of the task's inputs. A missing
value is NaN, and a category is its position among the input's `categories`.
"""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Literal, Self

import numpy as np
import pandas as pd

from rockburst.task import formulas
from rockburst.task.cells.categories import positions
from rockburst.task.criteria import Criterion
from rockburst.task.digest import digest

UNKNOWN_CATEGORY = -1
"""The number of a category that is not among the task's."""


@dataclass(frozen=True)
class Grade:
    """One level of a task's scale, such as `light`, with the other ways in which it is written."""

    name: str
    spellings: tuple[str, ...] = ()
    meaning: str = ""
    """What it looks like on site."""
    beyond: tuple[str, ...] = ()
    """For the worst grade: spellings of a still worse one, which other scales have."""


@dataclass(frozen=True)
class Quantity:
    """Anything that a learner may see: a measured input, or a feature derived from inputs."""

    name: str
    symbol: str = ""
    title: str = ""
    unit: str = ""
    headers: tuple[str, ...] = ()
    """Other headers that mean it. Case, spaces and brackets do not count."""
    vague_headers: tuple[str, ...] = ()
    """Headers that mean it for some writers and something else for others."""
    log: bool = False
    """It is above zero and acts in ratios, so it is taken in logarithms."""
    rising: bool = False
    """More of it is never safer."""
    falling: bool = False
    """More of it is never worse."""
    onset: float | None = None
    """For a rising load: the lowest value that is known to cause a burst."""
    role: Literal["stress", "energy", "minor"] | None = None
    """Tells the ordinal learners what loads the rock, what it stores, and what matters little."""
    usual: tuple[float, float] | None = None
    """A value outside these bounds is possible, but worth a second look."""

    @property
    def direction(self) -> int:
        """Return 1 if it is `rising`, -1 if it is `falling`, and 0 if it may act either way."""
        return int(self.rising) - int(self.falling)

    @property
    def label(self) -> str:
        """Return what a page calls it: its symbol, or else its title or its name."""
        return self.symbol or self.title or self.name


@dataclass(frozen=True)
class Input(Quantity):
    """A measured quantity that a table gives, such as σθ."""

    kind: Literal["number", "category"] | None = None
    """None until a table of cases has shown which it is."""
    limits: tuple[float, float] | None = None
    """A value outside these bounds is refused."""
    optional: bool = False
    below: str | None = None
    """Another input that this one must be less than."""
    categories: tuple[str, ...] = ()


@dataclass(frozen=True)
class Derived(Quantity):
    """A feature that a formula works out from inputs, such as σθ/σc."""

    formula: str = ""


@dataclass(frozen=True)
class Probes:
    """A grid of realistic rows, on which a model is checked against the task's directions."""

    values: dict[str, tuple[float, ...]] = field(default_factory=dict)
    """Every combination of these values of inputs or derived features is one row."""
    inputs: dict[str, str] = field(default_factory=dict)
    """Formulas for the inputs that follow from those values."""


@dataclass(frozen=True, eq=False)
class Task:
    """What a table means: its grades, inputs, derived features and empirical criteria."""

    name: str
    grades: tuple[Grade, ...]
    """From the mildest to the worst."""
    inputs: tuple[Input, ...]
    derived: tuple[Derived, ...] = ()
    subsets: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """Named choices of features."""
    target: str | None = None
    """The header of the grades, if it is not one of the usual ones."""
    rock: tuple[str, ...] = ()
    """The inputs that are properties of the rock. Cases that agree in them share a rock."""
    criteria: tuple[Criterion, ...] = ()
    baseline: str | None = None
    """The criterion that is quoted beside a model's record."""
    probes: Probes = field(default_factory=Probes)
    stresses: bool = False
    """Whether the stress at the wall may be worked out from depth or in-situ stresses."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Task) and self.key == other.key

    def __hash__(self) -> int:
        return hash(self.key)

    def __getitem__(self, name: str) -> Quantity:
        return self.quantities[name]

    @cached_property
    def key(self) -> str:
        """Return a hash of everything that the task says."""
        return digest(asdict(self))

    @cached_property
    def quantities(self) -> dict[str, Quantity]:
        """Return the inputs and the derived features, by name."""
        return {quantity.name: quantity for quantity in (*self.inputs, *self.derived)}

    @cached_property
    def grade_names(self) -> tuple[str, ...]:
        """Return the names of the grades, from the mildest."""
        return tuple(grade.name for grade in self.grades)

    @cached_property
    def input_names(self) -> tuple[str, ...]:
        """Return the names of the inputs, in the order of an array's columns."""
        return tuple(each.name for each in self.inputs)

    @cached_property
    def feature_names(self) -> tuple[str, ...]:
        """Return the names of the inputs, and then those of the derived features."""
        return tuple(self.quantities)

    @cached_property
    def probability_names(self) -> tuple[str, ...]:
        """Return the names of an answer's columns of probabilities, such as `p_light`."""
        return tuple(f"p_{name}" for name in self.grade_names)

    def is_category(self, name: str) -> bool:
        """Tell whether this feature is a category, and not a number."""
        return getattr(self[name], "kind", None) == "category"

    def features(self, inputs: np.ndarray, names: Sequence[str] | None = None) -> np.ndarray:
        """Work out the named features, or all, from (rows, inputs). Returns (rows, features)."""
        names = self.feature_names if names is None else names
        columns = dict(zip(self.input_names, inputs.T, strict=True))
        for feature in self.derived:
            columns[feature.name] = formulas.evaluate(feature.formula, columns)
        return np.column_stack([columns[name] for name in names])

    def sources(self, features: Iterable[str]) -> tuple[str, ...]:
        """List the inputs that these features are made of."""
        names = set(features)
        for feature in reversed(self.derived):
            if feature.name in names:
                names |= formulas.names_in(feature.formula)
        return tuple(name for name in self.input_names if name in names)

    def made_of(self, inputs: Iterable[str]) -> list[str]:
        """List the features that can be worked out from these inputs alone."""
        given = set(inputs)
        return [name for name in self.feature_names if given.issuperset(self.sources([name]))]

    def numbers_made_of(self, inputs: Iterable[str]) -> list[str]:
        """List the numeric features that can be worked out from these inputs alone."""
        return [name for name in self.made_of(inputs) if not self.is_category(name)]

    def requiring(self, names: Iterable[str]) -> Self:
        """Copy this task, and make optional every input that is not among these."""
        needed = set(names)
        inputs = [
            each if each.name in needed else replace(each, optional=True) for each in self.inputs
        ]
        return replace(self, inputs=tuple(inputs))

    def encode(self, table: pd.DataFrame) -> np.ndarray:
        """Turn a table of numbers and of categories' names into an array of (rows, inputs)."""
        columns = [
            positions(table[each.name], each.categories, UNKNOWN_CATEGORY)
            if each.kind == "category"
            else table[each.name].to_numpy(float, na_value=np.nan)
            for each in self.inputs
        ]
        return np.column_stack(columns)

    def decode(self, inputs: np.ndarray) -> pd.DataFrame:
        """Turn an array of inputs back into a table. An unknown category becomes a missing one."""
        table = pd.DataFrame(inputs, columns=list(self.input_names))
        for each in self.inputs:
            if each.kind == "category":
                table[each.name] = table[each.name].map(dict(enumerate(each.categories)))
        return table
