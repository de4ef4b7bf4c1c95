"""The model as MLflow sees it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from mlflow.exceptions import MlflowException
from mlflow.models import ModelSignature
from mlflow.types.schema import AnyType, ColSpec, ParamSchema, ParamSpec, Schema

from rockburst.errors import UserError
from rockburst.model.fitted import Model, answer_columns
from rockburst.model.local.log import OBSERVED
from rockburst.store.request import as_sent
from rockburst.store.storage import load
from rockburst.task.definition import Task
from rockburst.task.questions import Question


def signature(task: Task) -> ModelSignature:
    # The inputs are untyped, so that the model checks them itself: MLflow would refuse whole
    # numbers in a data frame, and would turn `true` into 1.0 in a request.
    names = dict.fromkeys([*task.input_names, OBSERVED])
    inputs: list = [ColSpec(AnyType(), name, required=False) for name in names]
    outputs: list = [
        ColSpec("double" if name in task.probability_names else "string", name)
        for name in answer_columns(task)
    ]
    # A signature serves all the models of a task, so its defaults only mean "not given".
    params = [ParamSpec("risk", "double", None), ParamSpec("grades", "string", None)]
    return ModelSignature(Schema(inputs), Schema(outputs), ParamSchema(params))


@dataclass(frozen=True)
class Served:
    model: Model

    def predict(self, table: pd.DataFrame, params: dict[str, Any] | None = None) -> pd.DataFrame:
        """The params `risk` and `grades` are the command's `--risk` and `--grades`."""
        params = params or {}
        try:
            model = self.model.at_risk(params.get("risk"))
            return model.predict(as_sent(table), params.get("grades"))
        except Question as error:
            message = f"{error.question} Set the param grades to {' or '.join(error.choices)}."
        except UserError as error:
            message = str(error)
        # Of all exceptions, only MLflow's own reaches an HTTP client with its message.
        raise MlflowException.invalid_parameter_value(message)

    def get_raw_model(self) -> Model:
        return self.model


def _load_pyfunc(path: str) -> Served:
    """`path` is the model's `data/model`."""
    return Served(load(Path(path).parents[1]))
