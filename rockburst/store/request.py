"""What a client sent to the served model, before MLflow tidied it.

MLflow drops each column that the signature does not name, so `Wet` would count as a missing `wet`.
It also reads CSV with pandas, which takes a surplus field for an index and pads a short row. It
offers a model no hook before either step, so the originals are read from the calls in progress.
Each model pins its version of MLflow, and the tests go through a real server.
"""

import csv
import inspect
import io
from types import FrameType

import numpy as np
import pandas as pd
from mlflow.pyfunc import PyFuncModel

from rockburst.errors import UserError


def as_sent(table: pd.DataFrame) -> pd.DataFrame:
    """The table that MLflow is passing to a model, with all the columns that it had."""
    call = inspect.currentframe()
    while call and call.f_code is not PyFuncModel.predict.__code__:
        call = call.f_back
    if not call:
        return table
    if text := _csv_request(call.f_back):
        _check_fields(text)
    sent = call.f_locals["data"]
    if isinstance(sent, dict) and not any(map(np.ndim, sent.values())):
        sent = [sent]
    return pd.DataFrame(sent) if isinstance(sent, pd.DataFrame | dict | list) else table


def _csv_request(caller: FrameType | None) -> str | None:
    if caller and caller.f_globals.get("__name__") == "mlflow.pyfunc.scoring_server":
        return (stream := caller.f_locals.get("csv_input")) and stream.getvalue()
    return None


def _check_fields(text: str) -> None:
    lines = csv.reader(io.StringIO(text, newline=""))
    header, *rows = (fields for fields in lines if len(fields) > 1 or "".join(fields).strip())
    for number, fields in enumerate(rows, start=1):
        if len(fields) != len(header):
            raise UserError(
                f"Row {number} has {len(fields)} fields and the header has {len(header)}, so its "
                "values may be under the wrong headers."
            )
