"""The columns and params of a served model, as MLflow lists them."""

from mlflow.models import ModelSignature
from mlflow.types.schema import AnyType, ColSpec, ParamSchema, ParamSpec, Schema

from rockburst.model.fitted import answer_columns
from rockburst.site.frames import SITE_COLUMNS
from rockburst.task.definition import Task


def signature(task: Task) -> ModelSignature:
    """Describe what any model of this task takes and gives."""
    # The inputs are untyped, so that the model checks them itself: MLflow would refuse whole
    # numbers in a data frame, and would turn `true` into 1.0 in a request.
    names = dict.fromkeys([*task.input_names, *SITE_COLUMNS])
    inputs: list = [ColSpec(AnyType(), name, required=False) for name in names]
    outputs: list = [
        ColSpec("double" if name in task.probability_names else "string", name)
        for name in answer_columns(task)
    ]
    # A signature serves all the models of a task, so its defaults only mean "not given".
    params = [ParamSpec("risk", "double", None), ParamSpec("grades", "string", None)]
    return ModelSignature(Schema(inputs), Schema(outputs), ParamSchema(params))
