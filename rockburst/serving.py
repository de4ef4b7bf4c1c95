"""The model as MLflow sees it. Models of format 1 name this module as their loader."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from rockburst.errors import UserError
from rockburst.model.fitted import Model
from rockburst.site.frames import answer_frame
from rockburst.store.request import as_sent
from rockburst.store.storage import load
from rockburst.task.questions import Question


@dataclass(frozen=True)
class Served:
    """What `mlflow.pyfunc.load_model` wraps."""

    model: Model

    def predict(self, table: pd.DataFrame, params: dict[str, Any] | None = None) -> pd.DataFrame:
        """Grade the rows. The params `risk` and `grades` act as `--risk` and `--grades` do."""
        params = params or {}
        try:
            model = self.model.at_risk(params.get("risk"))
            return answer_frame(model, as_sent(table), params.get("grades"))
        except Question as error:
            message = f"{error.question} Set the param grades to {' or '.join(error.choices)}."
        except UserError as error:
            message = str(error)
        # Of all exceptions, only MLflow's own reaches an HTTP client with its message.
        from mlflow.exceptions import MlflowException

        raise MlflowException.invalid_parameter_value(message)

    def get_raw_model(self) -> Model:
        """Give the model itself, for MLflow's method of this name."""
        return self.model


def _load_pyfunc(path: str) -> Served:
    """Load a model for MLflow. `path` is the model's `data/model`."""
    return Served(load(Path(path).parents[1]))
