"""From a model's files to the model, checked against the rows that were stored with it.

A model's probabilities always come from the code that was logged with it. Its plan, range and
flags are worked out from plain data, by whichever release opens it.
"""

import io
import json
import threading
import warnings
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rockburst.errors import UserError
from rockburst.model.fitted import Model
from rockburst.model.forecaster import Forecasts
from rockburst.store import migration
from rockburst.store.environment import DifferentAnswers, diagnose
from rockburst.store.errors import UnsuitableMachine
from rockburst.store.formats import FORMAT, read_held_out, read_model_files
from rockburst.store.snapshot import SOURCE, Snapshot
from rockburst.store.unpickling import ModelUnpickler
from rockburst.tables.files import Files
from rockburst.task.definition import Task
from rockburst.task.loading import make_task

TOLERANCE = 1e-6
"""How far a probability may be from the one that was scored."""
_silencing = threading.Lock()
"""Warning filters belong to the whole process, so only one thread at a time may change them."""


def load(folder: Path, from_run: dict[str, Any] | None = None) -> Model:
    """Load the model in an MLflow model's folder, if it still answers as it did when it was scored.

    Args:
        folder: The folder with the file `MLmodel`.
        from_run: For a model of format 1, the `check` and `recipe` that it left with its run.

    Raises:
        DamagedModel: It would not work on any machine.
        UnsuitableMachine: It needs something that this machine lacks.
    """
    files = read_model_files(folder)
    card = migration.current_card(json.loads(files["card.json"]), from_run or {})
    files["card.json"] = json.dumps(card).encode()
    try:
        task = make_task(card["task"])
    except UserError as error:
        raise UnsuitableMachine(f"this rockburst cannot read its task ({error})") from None
    try:
        forecaster, cases = StoredForecaster(task, files), _read_cases(task, files)
        if card["format"] == 1:
            return migration.model_of_format_1(task, forecaster, cases, card, folder)
        held_out = read_held_out(files)
        caution = held_out.calibrated(**card["caution"])
        return Model(task, forecaster, caution, cases, held_out, card)
    except Exception as error:  # A model's own code can raise anything.
        raise diagnose(error, folder) from error


class StoredForecaster:
    """A model's members and fusion, run by its own copy of the source. It pickles as its files."""

    def __init__(self, task: Task, files: Files) -> None:
        self.task, self.files = task, files
        self._card, self._snapshot = json.loads(files["card.json"]), Snapshot(files[SOURCE])
        # Libraries warn of any pickle from another version. The check rows settle that instead.
        with _silencing, warnings.catch_warnings(action="ignore"):
            if self._card["format"] < FORMAT:
                old = migration.forecaster(self._card, files, self._snapshot)
                self.forecaster = self._checked(old)
                return
            try:
                self.forecaster = self._checked(self._unpack(refit=False))
            except Exception as error:  # Under another version, a pickle can fail in any way.
                try:
                    self.forecaster = self._checked(self._unpack(refit=True))
                except Exception as refit_error:
                    raise error from refit_error

    def predict_proba(self, inputs: np.ndarray) -> np.ndarray:
        """Give the probability of each grade, for an array of the task's inputs."""
        return self.forecaster.predict_proba(inputs)

    def __reduce__(self) -> tuple:
        return type(self), (self.task, self.files)

    def _unpack(self, refit: bool) -> Forecasts:
        """Restore the learners and what combines them. `refit` fits library objects anew."""
        unpack = partial(
            self._snapshot.module("rockburst.learning.packing").unpack,
            unpickler=partial(ModelUnpickler, self._snapshot),
            refit=refit,
        )
        members = [unpack(self.files[name]) if name else None for name in self._card["members"]]
        fusion = unpack(self.files["fusion.pkl.gz"])
        return self._snapshot.module("rockburst.model.forecaster").Forecaster(members, fusion)

    def _checked(self, forecaster: Forecasts) -> Forecasts:
        """Return the forecaster, or raise if it no longer gives the stored probabilities."""
        check = self._card["check"]
        if check:
            inputs = self.task.encode(pd.DataFrame(check["inputs"], columns=self.task.input_names))
            answers = forecaster.predict_proba(inputs)
            if not np.allclose(answers, check["probabilities"], rtol=0, atol=TOLERANCE):
                raise DifferentAnswers
        return forecaster


def _read_cases(task: Task, files: Files) -> pd.DataFrame:
    """Read the training cases that were stored with a model, keeping names as text."""
    texts = ["site", "source", *filter(task.is_category, task.input_names)]
    return pd.read_csv(
        io.BytesIO(files["cases.csv"]),
        dtype=dict.fromkeys(texts, str),
        keep_default_na=False,
        na_values={name: [""] for name in task.input_names},
    )
