"""A script that loads models as a user would, each in a process that has loaded no other.

Each pickle on standard input holds a model's folder and the answers expected of it. Each line of
standard output says what went wrong, or is `null`. The script imports nothing of this project, so
a model can use only the code that was logged with it.
"""

import gc
import json
import multiprocessing
import os
import pickle
import sys
from importlib import import_module
from multiprocessing.connection import Connection
from typing import Any

LOAD_SECONDS = 300
LIBRARIES = ("mlflow.pyfunc", "sklearn.ensemble")


def serve() -> None:
    gc.disable()  # searching for cycles is a quarter of the imports' time
    replies = os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(2, 1)  # whatever a model prints is not a reply
    # Where forking is safe, the slow imports are done once, and before the first model is ready.
    method = "fork" if sys.platform == "linux" else "spawn"
    for library in LIBRARIES if method == "fork" else ():
        import_module(library)
    while sys.stdin.buffer.peek():  # type: ignore[union-attr]
        fault = _try_apart(pickle.load(sys.stdin.buffer), method)
        print(json.dumps(fault), file=replies, flush=True)


def _try_apart(request: tuple, method: str) -> str | None:
    context: Any = multiprocessing.get_context(method)
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=_try, args=(sender, *request))
    process.start()
    process.join(LOAD_SECONDS)
    if process.is_alive():
        process.kill()
        return f"no answer within {LOAD_SECONDS} s"
    return receiver.recv() if receiver.poll() else f"exit code {process.exitcode}"


def _try(sender: Connection, folder: str, check: dict[str, list] | None) -> None:
    import mlflow.pyfunc
    import numpy as np
    import pandas as pd

    os.chdir(folder)
    try:
        model = mlflow.pyfunc.load_model(folder, suppress_warnings=True)
        example = model.input_example
        inputs = pd.DataFrame(check["inputs"], columns=example.columns) if check else example
        answers = model.predict(inputs).filter(regex="^p_")
        same = not check or np.allclose(answers, check["probabilities"], rtol=0, atol=1e-6)
        sender.send(None if same else "its probabilities differ from those that were scored")
    except Exception as error:  # loading a model runs its code, which can raise anything
        sender.send(f"{type(error).__name__}: {' '.join(str(error).split())[:300]}")


if __name__ == "__main__":
    serve()
