"""The model that engineers use: four measured inputs in, a grade and its uncertainty out."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rockburst.head import GRADED, Head
from rockburst.members.member import Member
from rockburst.schema import GRADES, INPUTS, PROBABILITIES


@dataclass(frozen=True, eq=False)
class Model:
    members: list[Member | None]
    """In the recipe's order. A member that the fusion gives no weight is not stored."""
    head: Head
    cases: pd.DataFrame
    """The training cases: the inputs, `grade` (0 to 3), `site` and `source`."""
    card: dict[str, Any]
    """`run_id`, `params`, `metrics`, `caution` and `data` (`name`, `hash`, `cases`, `sites`)."""

    def predict(self, table: pd.DataFrame) -> pd.DataFrame:
        answer = self.head.decide(self.fuse(table[list(INPUTS)].to_numpy(float)))
        columns = {name: np.array(GRADES)[getattr(answer, name)] for name in GRADED}
        columns |= dict(zip(PROBABILITIES, answer.probabilities.T, strict=True))
        return pd.DataFrame(columns, index=table.index).assign(model=self.uri)

    def fuse(self, inputs: np.ndarray) -> np.ndarray:
        members = np.zeros((len(self.members), len(inputs), len(GRADES)))
        for index, member in enumerate(self.members):
            if member:
                members[index] = member.predict_proba(inputs)
        return self.head.fuse(members)

    @property
    def uri(self) -> str:
        return f"runs:/{self.card['run_id']}/model"
