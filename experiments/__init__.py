"""The researcher's side: run a sweep, cache fits, track, rank, promote and report."""

import os
from typing import TYPE_CHECKING

import rockburst  # noqa: F401  (turns MLflow's telemetry off)

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["sweep"]

# MLflow reads the first of these when it is imported.
os.environ.setdefault("MLFLOW_LOGGING_LEVEL", "ERROR")
os.environ.setdefault("MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR", "false")
os.environ.setdefault("MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT", "true")
os.environ.setdefault("MLFLOW_UV_AUTO_DETECT", "false")  # a model pins its own requirements


def sweep(*overrides: str) -> pd.DataFrame:
    """Run a sweep as `python -m experiments.run` does, and return its leaderboard.

    The runs go to the same MLflow store, finished ones are reused, and the best may be promoted.

    Parameters
    ----------
    *overrides
        The command's arguments, one in each string and with no quotes for the shell.

    Returns
    -------
    pandas.DataFrame
        One row for each recipe of this sweep, the best first, with the columns of
        `python -m experiments.leaderboard --format csv`.

    Raises
    ------
    rockburst.errors.UserError
        If a setting is wrong, or a run fails.

    Examples
    --------
    >>> import experiments
    >>> board = experiments.sweep("data=simulated", "learner=lr,nb", "protocol.repeats=1")
    ╭...
    >>> len(board)
    2
    """
    from experiments.config.grid import read_grid
    from experiments.leaderboard import table
    from experiments.run import run_grid
    from experiments.tracking.store import Store
    from rockburst.store.connection import explained

    with explained():
        record = run_grid(read_grid(overrides))
        store = Store.open()
        return table(store, store.runs(record.runs))
