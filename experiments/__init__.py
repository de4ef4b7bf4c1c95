"""The researcher's side: run a sweep, cache fits, track, rank, promote and report."""

import os
from typing import TYPE_CHECKING, Any

import rockburst  # noqa: F401  (turns MLflow's telemetry off)

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["folds", "log_predictions", "sweep"]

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


def folds(*overrides: str) -> pd.DataFrame:
    """Give a sweep's cases with their folds, so that another program can predict them.

    Parameters
    ----------
    *overrides
        The arguments of the sweep, as for `sweep`. Only its cases and its protocol matter.

    Returns
    -------
    pandas.DataFrame
        One row for each case: its inputs and derived features, its `site`, its `grade` from 0,
        and its fold in each repeat, as `fold_0`, `fold_1` and so on.

    Raises
    ------
    rockburst.errors.UserError
        If the overrides give several sets of folds, or `protocol=paper` or `protocol=time`.

    Examples
    --------
    >>> import experiments
    >>> list(experiments.folds("data=simulated", "protocol.repeats=2"))[-4:]
    ['site', 'grade', 'fold_0', 'fold_1']
    """
    from experiments import elsewhere

    return elsewhere.fold_table(elsewhere.read_test(overrides)[1])


def log_predictions(name: str, probabilities: Any, *overrides: str) -> pd.DataFrame:
    """Put a model made elsewhere on the leaderboard, by its held-out probabilities.

    It is marked as made elsewhere, and is never promoted. Logging a name again replaces its row.

    Parameters
    ----------
    name
        What to call the model.
    probabilities
        For each repeat of `folds`, a table with the shape (cases, grades), in which each case was
        predicted by a model that was fitted without its fold. With one repeat, the table alone
        will do. An array has the rows in the order of `folds`, and the mildest grade first. A data
        frame is matched by its index, and by columns that name or number the grades.
    *overrides
        The same as for `folds`.

    Returns
    -------
    pandas.DataFrame
        The leaderboard of every run on these folds, as `sweep` returns it.

    Raises
    ------
    rockburst.errors.UserError
        If the probabilities have the wrong shape or rows, or do not sum to 1 for each case.
    """
    from experiments import elsewhere
    from experiments.leaderboard import table
    from experiments.tracking.store import Store
    from rockburst.store.connection import explained

    elsewhere.check_name(name)
    point, splits = elsewhere.read_test(overrides)
    arrays = elsewhere.checked_probabilities(probabilities, splits)
    with explained():
        store = Store.open(create=True)
        elsewhere.log_run(store, name, point, splits, arrays)
        return table(store, store.tagged("comparison", [point.comparison]))
