"""A model as files. Every later release must still read each format that was released.

A model's probabilities always come from the code that was logged with it. Its plan, range and
flags are worked out from plain data, by whichever release opens it.
"""

import io
import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rockburst.cases.rows import Rows
from rockburst.errors import UserError
from rockburst.model.fitted import Model
from rockburst.model.forecaster import Forecasts
from rockburst.model.held_out import HeldOut
from rockburst.store.snapshot import Snapshot, archived
from rockburst.tables.files import Files
from rockburst.task.definition import Task
from rockburst.task.loading import make_task

FORMAT = 2


def model_files(
    card: dict[str, Any],
    cases: bytes,
    fusion: bytes,
    held_out: HeldOut,
    members: list[bytes | None],
) -> Files:
    """The files of a model, by name. `cases` is CSV; the fusion and the members are packed."""
    stored = [member and f"member-{index}.pkl.gz" for index, member in enumerate(members)]
    arrays = io.BytesIO()
    np.savez(arrays, probabilities=held_out.probabilities, **asdict(held_out.rows))
    return {
        "card.json": json.dumps({**card, "format": FORMAT, "members": stored}, indent=1).encode(),
        "cases.csv": cases,
        "fusion.pkl.gz": fusion,
        "held_out.npz": arrays.getvalue(),
        **{name: member for name, member in zip(stored, members, strict=True) if name and member},
    }


def load(folder: Path) -> Model:
    """The model in an MLflow model's folder."""
    files = {file.name: file.read_bytes() for file in (folder / "data" / "model").iterdir()}
    card = json.loads(files["card.json"])
    if card["format"] > FORMAT:
        raise UserError(
            f"This model has format {card['format']}, and this rockburst reads up to format "
            f"{FORMAT}. Upgrade rockburst."
        )
    if card["format"] == 1:
        from rockburst.store.migration import from_format_1

        return from_format_1(card, files, folder / "code")
    task, arrays = make_task(card["task"]), dict(np.load(io.BytesIO(files["held_out.npz"])))
    held_out = HeldOut(probabilities=arrays.pop("probabilities"), rows=Rows(**arrays))
    caution = held_out.calibrated(**card["caution"])
    forecaster = StoredForecaster(archived(folder / "code"), files)
    return Model(task, forecaster, caution, stored_cases(task, files), held_out, card)


def stored_cases(task: Task, files: Files) -> pd.DataFrame:
    texts = ["site", "source", *filter(task.is_category, task.input_names)]
    return pd.read_csv(
        io.BytesIO(files["cases.csv"]),
        dtype=dict.fromkeys(texts, str),
        keep_default_na=False,
        na_values={name: [""] for name in task.input_names},
    )


class StoredForecaster:
    """A model's members and fusion, run by its own copy of the source. It pickles as its files."""

    def __init__(self, sources: Files, files: Files) -> None:
        self.sources, self.files = sources, files
        snapshot, names = Snapshot(sources), json.loads(files["card.json"])["members"]
        members = [name and snapshot.unpack(files[name]) for name in names]
        self.predict_proba = self._assemble(snapshot, members).predict_proba

    def __reduce__(self) -> tuple:
        return type(self), (self.sources, self.files)

    def _assemble(self, snapshot: Snapshot, members: list) -> Forecasts:
        fusion = snapshot.unpack(self.files["fusion.pkl.gz"])
        return snapshot.module("rockburst.model.forecaster").Forecaster(members, fusion)
