"""The model as MLflow sees it. Every logged model names this module as its loader."""

from pathlib import Path

import pandas as pd
from mlflow.models import ModelSignature
from mlflow.types.schema import AnyType, ColSpec, Schema

from rockburst.head import GRADED
from rockburst.schema import INPUTS, PROBABILITIES

EXAMPLE = pd.DataFrame([[62.0, 130.0, 7.5, 4.8], [21.0, 95.0, 6.1, 2.2]], columns=list(INPUTS))

# The inputs are untyped, so that the model checks them itself: MLflow would refuse whole numbers
# in a data frame, and would turn `true` into 1.0 in a request.
SIGNATURE = ModelSignature(
    inputs=Schema([ColSpec(AnyType(), name, required=False) for name in INPUTS]),
    outputs=Schema(
        [ColSpec("string", name) for name in GRADED]
        + [ColSpec("double", name) for name in PROBABILITIES]
        + [ColSpec("string", "model")]
    ),
)


def _load_pyfunc(path: str) -> object:
    from rockburst.storage import load

    return load(Path(path))
