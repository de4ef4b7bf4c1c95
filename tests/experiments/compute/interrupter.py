"""Runs commands that get a signal at an exact moment: just after their nth write to the store.

Each line of standard input is a request, and is answered with the exit code. The commands are
forks of this process, so MLflow is imported only once.
"""

import importlib
import json
import os
import re
import sys

from sqlalchemy import Engine, event

from tests.preloaded import preload

PRELOADED = ("experiments.sweeping", "experiments.registry", "experiments.config.classes")


def signal_after(writes, tables, signal):
    written = set()

    @event.listens_for(Engine, "after_cursor_execute")
    def note(connection, cursor, statement, *_):
        if re.match(rf"(INSERT INTO|UPDATE|DELETE FROM) ({tables})", statement):
            written.add(connection)  # each transaction has its own

    @event.listens_for(Engine, "begin")
    def strike(connection):
        nonlocal writes
        if len(written) >= writes:
            writes = float("inf")
            os.kill(os.getpid(), signal)


def run(folder, module, arguments, cache, **moment):
    os.chdir(folder)
    os.environ["MLFLOW_TRACKING_URI"] = f"sqlite:///{folder}/mlflow.db"
    os.environ["ROCKBURST_CACHE"] = cache
    os.dup2(os.open("log", os.O_WRONLY | os.O_CREAT | os.O_TRUNC), 1)
    os.dup2(1, 2)
    sys.argv[1:] = arguments
    signal_after(**moment)
    importlib.import_module(module).main()


if __name__ == "__main__":
    for name in PRELOADED:
        importlib.import_module(name)
    preload()
    while line := sys.stdin.readline():
        if not (child := os.fork()):
            run(**json.loads(line))
            sys.stdout.flush()
            os._exit(0)
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
