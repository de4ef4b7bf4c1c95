"""`python -m rockburst.store.self_test FOLDER FROM_RUN VERDICT`: try a model in a new process.

The file FROM_RUN has what a model of format 1 left with its run, as JSON. The file VERDICT is given
a status and its cause, as JSON. Standard output would not do, since a model may print anything.
"""

import gc
import json
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from rockburst.store.environment import diagnose
from rockburst.store.errors import DamagedModel, ModelError
from rockburst.store.formats import FORMAT
from rockburst.store.storage import load

NEEDED_BY_MLFLOW = ("MLmodel", "requirements.txt", "input_example.json")


def try_model(folder: Path, from_run: dict[str, Any]) -> None:
    """Use a model as `rockburst predict` does, and as MLflow does. Raises `ModelError`."""
    for name in NEEDED_BY_MLFLOW:
        if not (folder / name).is_file():
            raise DamagedModel(f"its file {name} is gone")
    model = load(folder, from_run)
    try:
        example = pd.DataFrame(**json.loads((folder / "input_example.json").read_bytes()))
        model.predict(example)
        if model.card["format"] == FORMAT:
            _loaded_by_its_own_code(folder).predict(example)
    except Exception as error:  # A model's own code can raise anything.
        raise diagnose(error, folder) from error


def _loaded_by_its_own_code(folder: Path) -> Any:
    """Call the loader that `MLmodel` names. Importing MLflow to do so would take twice as long."""
    flavor = yaml.safe_load((folder / "MLmodel").read_bytes())["flavors"]["python_function"]
    sys.path.insert(0, str(folder / flavor["code"]))
    sys.dont_write_bytecode = True
    return import_module(flavor["loader_module"])._load_pyfunc(str(folder / flavor["data"]))


def main(folder: str, from_run_file: str, verdict_file: str) -> None:
    """Try the model in a folder, and write as JSON whether it works and, if not, why."""
    gc.disable()  # Searching for cycles is a quarter of the imports' time.
    try:
        try_model(Path(folder), json.loads(Path(from_run_file).read_bytes()))
        verdict = ["works", ""]
    except ModelError as error:
        verdict = ["damaged" if isinstance(error, DamagedModel) else "unavailable", error.cause]
    Path(verdict_file).write_text(json.dumps(verdict), "utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
