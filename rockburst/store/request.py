"""Reading what a client sent to the served model, before MLflow tidied it.

MLflow drops each column that the signature does not name, so `Wet` would count as a missing `wet`.
It also reads CSV with pandas, which takes a surplus field for an index and pads a short row. It
offers a model no hook before either step, so the originals are read from the calls in progress.
Those are private. Each model pins its MLflow, and `test_serving.py` fails if they change.
"""

import csv
import inspect
import io

import numpy as np
import pandas as pd

from rockburst.errors import UserError

SCORING_SERVER = "mlflow.pyfunc.scoring_server"


def as_sent(table: pd.DataFrame) -> pd.DataFrame:
    """Recover the table that MLflow is passing to a model, with all the columns that it had."""
    call = inspect.currentframe()
    while call and call.f_code.co_qualname != "PyFuncModel.predict":
        call = call.f_back
    if not call:
        return table
    caller = call.f_back
    if caller and caller.f_globals["__name__"] == SCORING_SERVER and "csv_input" in caller.f_locals:
        _check_fields(caller.f_locals["csv_input"].getvalue())
    sent = call.f_locals["data"]
    if isinstance(sent, dict) and not any(map(np.ndim, sent.values())):
        sent = [sent]
    return pd.DataFrame(sent) if isinstance(sent, pd.DataFrame | dict | list) else table


def _check_fields(text: str) -> None:
    """Refuse CSV text in which a row has more or fewer fields than the header."""
    lines = csv.reader(io.StringIO(text, newline=""))
    header, *rows = (fields for fields in lines if len(fields) > 1 or "".join(fields).strip())
    for number, fields in enumerate(rows, start=1):
        if len(fields) != len(header):
            raise UserError(
                f"Row {number} has {len(fields)} fields and the header has {len(header)}, so its "
                "values may be under the wrong headers."
            )
