"""The model that engineers use: four measured inputs in, a grade and its uncertainty out."""

from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rockburst.errors import UserError
from rockburst.features import derive
from rockburst.model import uncertainty as missing
from rockburst.model.answer import GRADED, Answer, Head, by_grade
from rockburst.schema import FEATURES, GRADES, INPUTS, PROBABILITIES
from rockburst.task.criteria import CRITERIA
from rockburst.task.validation import OPTIONAL, Faults, find_problems, listing, parse

if TYPE_CHECKING:
    from rockburst.members.member import Member

COLUMNS = (*GRADED, *PROBABILITIES, *CRITERIA, "flags", "model")
FLAGS = (
    *(f"{name} missing" for name in OPTIONAL),
    *(f"{name} {side} training range" for side in ("below", "above") for name in FEATURES),
)
CAVEATS = {
    ("data", "simulated"): "model trained on simulated data",
    ("protocol", "paper"): "model tested with a leak",
}
"""A flag on every answer of a model with this param, so that it travels with any copy of a row."""
BLOCK = 20_000
"""Rows that a member sees at once. A kernel method needs memory for rows × training cases."""
_NAMES = np.array([*GRADES, ""], object)


@dataclass(frozen=True, eq=False)
class Model:
    members: "list[Member | None]"
    """In the recipe's order. A member that the fusion gives no weight is not stored."""
    head: Head
    cases: pd.DataFrame
    """The training cases: the inputs, `grade` (0 to 3), `site` and `source`."""
    card: dict[str, Any]
    """`run_id`, `params`, `metrics`, `caution` and `data` (`name`, `hash`, `cases`, `sites`)."""

    def predict(self, table: pd.DataFrame) -> pd.DataFrame:
        """`COLUMNS` for each row, or a `UserError` that lists the rows that cannot be graded."""
        inputs = np.full((len(table), len(INPUTS)), np.nan)
        faults: Faults = {}
        for index, name in enumerate(INPUTS):
            if name in table and (cells := table[name].to_numpy()).dtype.kind in "iuf":
                inputs[:, index] = cells
            elif name in table:
                inputs[:, index], faults[name] = parse(cells)
        problems = find_problems(inputs, faults)
        if problems.any():
            rows = np.arange(len(table)) + 1
            raise UserError(f"Some rows cannot be graded:\n{listing(rows, problems)}")
        return self.describe(inputs, table.index)

    def describe(self, inputs: np.ndarray, index: pd.Index) -> pd.DataFrame:
        """`COLUMNS` for rows that have passed validation."""
        answer, features = self.answer(inputs), derive(inputs)
        columns: dict[str, Any] = {name: _NAMES[getattr(answer, name)] for name in GRADED}
        columns |= by_grade(answer.probabilities)
        for name, criterion in CRITERIA.items():
            values = features[:, FEATURES.index(criterion.feature)]
            columns[name] = _NAMES[np.where(np.isnan(values), -1, criterion.grade(values))]
        return pd.DataFrame({**columns, "flags": self._flags(features), "model": self.uri}, index)

    def answer(self, inputs: np.ndarray) -> Answer:
        """The answer in numbers. σt and Wet may be NaN."""
        if not len(inputs):
            return self.head.decide(np.empty((2, 0, len(GRADES))))
        fused = [
            missing.averaged(self.fuse, block, self.inputs) for block in _blocks(inputs, 5 * BLOCK)
        ]
        answer = self.head.decide(np.concatenate(fused, axis=1))
        return missing.widened(answer, np.isnan(inputs).any(axis=1))

    def fuse(self, inputs: np.ndarray) -> np.ndarray:
        """`Head.fuse` of what the members say about complete rows."""
        fused = []
        for block in _blocks(inputs, BLOCK):
            members = np.zeros((len(self.members), len(block), len(GRADES)))
            for index, member in enumerate(self.members):
                if member:
                    members[index] = member.predict_proba(block)
            fused.append(self.head.fuse(members))
        return np.concatenate(fused, axis=1)

    @property
    def uri(self) -> str:
        return f"runs:/{self.card['run_id']}/model"

    @cached_property
    def inputs(self) -> np.ndarray:
        """Those of the training cases."""
        return self.cases[list(INPUTS)].to_numpy(float)

    @cached_property
    def _extremes(self) -> tuple[np.ndarray, np.ndarray]:
        features = derive(self.inputs)
        # The slack keeps a training case inside after a conversion of units.
        return features.min(axis=0) * (1 - 1e-9), features.max(axis=0) * (1 + 1e-9)

    def _flags(self, features: np.ndarray) -> np.ndarray:
        low, high = self._extremes
        gaps = np.isnan(features[:, [FEATURES.index(name) for name in OPTIONAL]])
        raised = np.hstack([gaps, features < low, features > high])
        _, first, kind = np.unique(
            raised @ 2 ** np.arange(len(FLAGS)), return_index=True, return_inverse=True
        )
        caveats = [text for (k, value), text in CAVEATS.items() if self.card["params"][k] == value]
        texts = ["; ".join([*caveats, *compress(FLAGS, row)]) for row in raised[first]]
        return np.array(texts, object)[kind]


def _blocks(inputs: np.ndarray, size: int) -> list[np.ndarray]:
    return [inputs[start : start + size] for start in range(0, len(inputs), size)]
