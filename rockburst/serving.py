"""The model as MLflow sees it."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from mlflow.exceptions import MlflowException
from mlflow.models import ModelSignature
from mlflow.types.schema import AnyType, ColSpec, Schema

from rockburst.errors import UserError
from rockburst.model.fitted import Model, answer_columns
from rockburst.storage import load
from rockburst.task.definition import Task


def signature(task: Task) -> ModelSignature:
    # The inputs are untyped, so that the model checks them itself: MLflow would refuse whole
    # numbers in a data frame, and would turn `true` into 1.0 in a request.
    inputs = [ColSpec(AnyType(), name, required=False) for name in task.input_names]
    outputs = [
        ColSpec("double" if name in task.probability_names else "string", name)
        for name in answer_columns(task)
    ]
    return ModelSignature(Schema(inputs), Schema(outputs))


@dataclass(frozen=True)
class Served:
    model: Model

    def predict(self, table: pd.DataFrame) -> pd.DataFrame:
        # Of all exceptions, only MLflow's own reaches an HTTP client with its message.
        try:
            return self.model.predict(table)
        except UserError as error:
            raise MlflowException.invalid_parameter_value(str(error)) from None

    def get_raw_model(self) -> Model:
        return self.model


def _load_pyfunc(path: str) -> Served:
    """`path` is the model's `data/model`."""
    return Served(load(Path(path).parents[1]))
