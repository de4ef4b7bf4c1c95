"""Runs `python -m MODULE` in forks of one process, so that the libraries are imported only once.

Each line of standard input is a request, and is answered with the command's exit status. None of
the project's modules is preloaded: each command imports them afresh, as it does for a user.
"""

import gc
import importlib
import json
import os
import runpy
import sys

LEARNING_LIBRARIES = (
    *("pandas", "pydantic", "scipy.stats", "sklearn.ensemble", "imblearn", "optuna"),
    *("lightgbm", "xgboost", "catboost"),
)
LIBRARIES = (
    *LEARNING_LIBRARIES,
    *("mlflow", "mlflow.pyfunc", "mlflow.store.db.utils", "alembic.command"),
    *("mlflow.store.tracking.sqlalchemy_store", "mlflow.store.model_registry.sqlalchemy_store"),
    *("hydra", "jinja2", "matplotlib.figure", "rich.console"),
)


def start_worker(sweep, libraries):
    """Set up a worker whose parent is a fork server, and not the sweep."""
    importlib.import_module("experiments.compute.workers").start_worker(os.getppid(), libraries)


def become(module, arguments, folder, env, stdout, stderr):
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(env)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(os.open(stdout, os.O_WRONLY | os.O_CREAT), 1)
    os.dup2(os.open(stderr, os.O_WRONLY | os.O_CREAT), 2)
    sys.path[0] = folder
    sys.argv[1:] = arguments
    importlib.invalidate_caches()
    gc.enable()
    runpy.run_module(module, run_name="__main__", alter_sys=True)


def preload():
    gc.disable()
    for name in LIBRARIES:
        importlib.import_module(name)
    # What each command would otherwise work out on its first query, and for its first model.
    sys.modules["sqlalchemy.orm"].configure_mappers()
    sys.modules["mlflow.utils.requirements_utils"].warn_dependency_requirement_mismatches(
        ["mlflow"]
    )
    gc.freeze()


if __name__ == "__main__":
    preload()
    while line := sys.stdin.readline():
        if not (child := os.fork()):
            become(**json.loads(line))
            sys.exit()
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
