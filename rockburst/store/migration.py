"""Opening models of formats 1 and 2, so that the rest of the code meets only today's format."""

import gzip
import io
import json
import sys
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml

from rockburst.cases.rows import Rows
from rockburst.learning.recipe import DEFAULT_RISK
from rockburst.learning.scores import gaps
from rockburst.model.caution import with_range
from rockburst.model.fitted import Model
from rockburst.model.forecaster import Forecasts
from rockburst.model.held_out import HeldOut
from rockburst.store.environment import DifferentAnswers
from rockburst.store.formats import FORMAT
from rockburst.store.snapshot import Snapshot
from rockburst.store.unpickling import ModelUnpickler
from rockburst.tables.files import Files
from rockburst.task.definition import Task
from rockburst.task.loading import shipped_task

CALIBRATION_CASES = 2000
KEPT_WITH_THE_RUN = {"check": "check.json", "recipe": "recipe.json"}
"""The fields of a card that format 1 kept as files of the run."""


def current_card(card: dict[str, Any], from_run: dict[str, Any]) -> dict[str, Any]:
    """Give a card the fields of today's format. `check` and `recipe` are None if they are lost."""
    if card["format"] > 1:
        return card
    return card | {
        **{field: from_run.get(field) for field in KEPT_WITH_THE_RUN},
        "task": asdict(shipped_task()),
        "uri": f"runs:/{card['run_id']}/model",
        # It planned by another rule, so its scores of that plan say nothing of today's.
        "caution": {"risk": DEFAULT_RISK, "level": card["caution"]["level"]},
        "metrics": {
            name: value
            for name, value in card["metrics"].items()
            if not name.startswith(("plan_", "range_"))
        },
    }


def use_installed_loader(folder: Path) -> None:
    """Make MLflow load an older model through this release. Give it a downloaded copy to change.

    The loader that was logged with such a model neither converts its pickles nor checks its rows.
    """
    if json.loads((folder / "data" / "model" / "card.json").read_bytes())["format"] >= FORMAT:
        return
    manifest = yaml.safe_load((folder / "MLmodel").read_bytes())
    manifest["flavors"]["python_function"] |= {"loader_module": "rockburst.serving", "code": None}
    (folder / "MLmodel").write_text(yaml.safe_dump(manifest), "utf-8")


def forecaster(card: dict[str, Any], files: Files, snapshot: Snapshot) -> Forecasts:
    """Open the members and the fusion of format 1 or 2, which are compressed pickles."""

    def unpickle(name: str) -> Any:
        return ModelUnpickler(snapshot, io.BytesIO(gzip.decompress(files[name]))).load()

    members = [unpickle(name) if name else None for name in card["members"]]
    if card["format"] == 2:
        fusion = unpickle("fusion.pkl.gz")
        return snapshot.module("rockburst.model.forecaster").Forecaster(members, fusion)
    head, cases = unpickle("head.pkl.gz"), pd.read_csv(io.BytesIO(files["cases.csv"]))
    return _FormatOneForecaster(snapshot.module("rockburst.model").Model(members, head, cases, {}))


@dataclass(frozen=True)
class _FormatOneForecaster:
    model: Any

    def predict_proba(self, inputs: np.ndarray) -> np.ndarray:
        """Give the probability of each grade, from a model of the oldest stored format."""
        return self.model.answer(inputs).probabilities


def model_of_format_1(
    task: Task, stored: Any, cases: pd.DataFrame, card: dict[str, Any], folder: Path
) -> Model:
    """Give a model of format 1 today's plan and range. It has no held-out answers to set them by.

    Args:
        task: The design task, which was the only one.
        stored: The model's `StoredForecaster`.
        cases: Its training cases.
        card: From `current_card`.
        folder: The MLflow model's folder.
    """
    # MLflow puts this folder on the path, where its `rockburst` would be a new process's.
    sys.path[:] = [entry for entry in sys.path if Path(entry) != folder / "code"]
    inputs, grades = task.encode(cases), cases["grade"].to_numpy()
    stated = stored.predict_proba(inputs[:: 1 + len(cases) // CALIBRATION_CASES])
    if not card["check"] and len(stated) == len(cases) and card["params"]["protocol"] != "paper":
        # Away from its run it has no check rows, so it is held to its accuracy on its own cases.
        accuracy = np.mean(stated.argmax(axis=1) == grades)
        if abs(accuracy - card["metrics"]["train_accuracy"]) > 1.5 / len(cases):
            raise DifferentAnswers
    calibration = calibration_from_accuracy(stated, card["metrics"]["accuracy"], len(cases))
    caution = with_range(stated, stated @ calibration, calibration, **card["caution"])
    features = next(filter(None, stored.forecaster.model.members)).features
    nothing_held_out = HeldOut(Rows(inputs[:0], grades[:0], grades[:0]), stated[:0])
    card = card | {"features": list(features)}
    return Model(task, stored, caution, cases, nothing_held_out, card)


def calibration_from_accuracy(stated: np.ndarray, accuracy: float, cases: int) -> np.ndarray:
    """Find the mildest calibration matrix that leaves the model no surer than it was accurate.

    Format 1 kept no held-out probabilities, so its accuracy is all that there is to go on. A model
    whose sureness is within the noise of that figure is taken at its word.
    """
    distances, best = np.abs(gaps(stated.shape[1])), (np.arange(len(stated)), stated.argmax(axis=1))
    if stated[best].mean() <= accuracy + 2 * np.sqrt(accuracy * (1 - accuracy) / cases):
        return np.eye(len(distances))
    for leak in np.linspace(0, 1, 101):
        calibration = leak**distances / np.sum(leak**distances, axis=1, keepdims=True)
        if (stated @ calibration)[best].mean() <= accuracy:
            break
    return calibration
