"""Opening a model of format 1. It keeps its probabilities, and takes today's plan and range."""

import sys
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

from rockburst.learning.recipe import DEFAULT_RISK
from rockburst.learning.scores import gaps
from rockburst.model.caution import with_range
from rockburst.model.fitted import Model
from rockburst.store.snapshot import Snapshot
from rockburst.store.storage import StoredForecaster, stored_cases
from rockburst.tables.files import Files
from rockburst.task.loading import shipped_task

SAMPLE = 2000


class FormatOneForecaster(StoredForecaster):
    def _assemble(self, snapshot: Snapshot, members: list) -> Any:
        self.features = next(filter(None, members)).features
        head, cases = (
            snapshot.unpack(self.files["head.pkl.gz"]),
            stored_cases(shipped_task(), self.files),
        )
        model = snapshot.module("rockburst.model").Model(members, head, cases, {})
        return SimpleNamespace(predict_proba=lambda inputs: model.answer(inputs).probabilities)


def from_format_1(card: dict[str, Any], files: Files, code: Path) -> Model:
    # MLflow puts this folder on the path, where its `rockburst` would be a new process's.
    sys.path[:] = [entry for entry in sys.path if Path(entry) != code]
    sources = {file.relative_to(code).as_posix(): file.read_bytes() for file in code.rglob("*.py")}
    task, forecaster = shipped_task(), FormatOneForecaster(sources, files)
    cases, settings = (
        stored_cases(task, files),
        {"risk": DEFAULT_RISK, "level": card["caution"]["level"]},
    )
    stated = forecaster.predict_proba(task.encode(cases)[:: 1 + len(cases) // SAMPLE])
    calibration = calibration_from_accuracy(stated, card["metrics"]["accuracy"], len(cases))
    caution = with_range(stated, stated @ calibration, calibration, **settings)
    card = card | {
        "uri": f"runs:/{card['run_id']}/model",
        "features": list(forecaster.features),
        "caution": settings,
        # These were the scores of another plan.
        "metrics": {
            k: v for k, v in card["metrics"].items() if not k.startswith(("plan_", "range_"))
        },
    }
    return Model(task, forecaster, caution, cases, None, card)


def calibration_from_accuracy(stated: np.ndarray, accuracy: float, cases: int) -> np.ndarray:
    """The least blur between grades that leaves the model no surer than its tests showed it to be.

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
