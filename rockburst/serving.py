"""The model as MLflow sees it. Every logged model names this module as its loader."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from mlflow.exceptions import MlflowException
from mlflow.models import ModelSignature
from mlflow.types.schema import AnyType, ColSpec, Schema

from rockburst.errors import UserError
from rockburst.model.fitted import COLUMNS, Model
from rockburst.schema import INPUTS, PROBABILITIES
from rockburst.storage import load

EXAMPLE = pd.DataFrame([[62.0, 130.0, 7.5, 4.8], [21.0, 95.0, 6.1, 2.2]], columns=list(INPUTS))

# The inputs are untyped, so that the model checks them itself: MLflow would refuse whole numbers
# in a data frame, and would turn `true` into 1.0 in a request.
SIGNATURE = ModelSignature(
    inputs=Schema([ColSpec(AnyType(), name, required=False) for name in INPUTS]),
    outputs=Schema(
        [ColSpec("double" if name in PROBABILITIES else "string", name) for name in COLUMNS]
    ),
)


@dataclass(frozen=True)
class Served:
    model: Model

    def predict(self, table: pd.DataFrame) -> pd.DataFrame:
        # Of all exceptions, only MLflow's own reaches an HTTP client with its message.
        try:
            if not table.columns.isin(INPUTS).any():
                raise UserError(f"The input has none of the columns {', '.join(INPUTS)}.")
            return self.model.predict(table)
        except UserError as error:
            raise MlflowException.invalid_parameter_value(str(error)) from None

    def get_raw_model(self) -> Model:
        return self.model


def _load_pyfunc(path: str) -> Served:
    return Served(load(Path(path)))
