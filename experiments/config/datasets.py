"""The `data` axis: which cases a task is trained on, and where their best model is registered."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from rockburst.cases import summary
from rockburst.cases.downloads import Unavailable
from rockburst.cases.files import file_rows
from rockburst.cases.published import check_fits, published_rows, shallow_rows
from rockburst.cases.simulated import simulated_rows
from rockburst.cases.table import Cases, assemble
from rockburst.digest import digest
from rockburst.errors import UserError
from rockburst.task.definition import Task
from rockburst.task.loading import shipped_task

SIMULATED = "SIMULATED DATA: these scores and models say nothing about real rock."
STAND_IN = {"kind": "simulated", "rows": 320, "seed": 0}

Config = dict[str, Any]


@dataclass(frozen=True)
class Dataset:
    kind: str
    model_name: str
    """Where its best model is registered."""
    cases: Cases

    def describe(self) -> str:
        return summary.describe(self.cases)


@dataclass
class Datasets:
    """Reads each dataset of a sweep once."""

    notices: list[str] = field(default_factory=list)
    """What the user must be told, at the start and again at the end."""
    _loaded: dict[str, Dataset] = field(default_factory=dict)

    def load(self, data: Config, task: Task | None = None) -> Dataset:
        task = task or shipped_task()
        key = digest(data, task)
        if key not in self._loaded:
            self._loaded[key] = dataset = self._read(data, task)
            self._notice(*summary.remarks(dataset.cases))
        return self._loaded[key]

    def _read(self, data: Config, task: Task) -> Dataset:
        family = "rockburst" if task.name == "design" else f"rockburst-{_slug(task.name)}"
        match data["kind"]:
            case "simulated":
                check_fits(task, "design", "data=simulated")
                self._notice(SIMULATED)
                cases = assemble("simulated", task, simulated_rows(data["rows"], data["seed"]))
                return Dataset("simulated", f"{family}-demo", cases)
            case "shallow":
                check_fits(task, "design", "data=shallow")
                cases = assemble("shallow", task, shallow_rows())
                return Dataset("shallow", f"{family}-shallow", cases)
            case "file":
                if not data["path"]:
                    raise UserError("data=file needs data.path=FILE.")
                path, rows = _own(data["path"], data)
                cases = assemble(path.name, task, rows)
                return Dataset("file", f"rockburst-{_slug(path.stem)}", cases)
        if data["extra"]:
            path, rows = _own(data["extra"], data)
            rows = rows.fillna({"site": path.name})
            cases = assemble(
                f"published+{path.name}", task, pd.concat([published_rows(task), rows])
            )
            return Dataset("published", f"{family}-plus-{_slug(path.stem)}", cases)
        try:
            return Dataset("published", family, assemble("published", task, published_rows(task)))
        except Unavailable as error:
            if data["kind"] != "auto":
                raise
            self._notice(f"The published cases are not at hand: {error}")
            return self.load(STAND_IN, task)

    def _notice(self, *texts: str) -> None:
        self.notices += [text for text in texts if text not in self.notices]


def _own(file: str, data: Config) -> tuple[Path, pd.DataFrame]:
    path = Path(str(file)).expanduser()
    # YAML reads a sheet called 2024 as a number.
    sheet = None if data["sheet"] is None else str(data["sheet"])
    return path, file_rows(path, data["columns"], data["grades"], sheet)


def _slug(text: str) -> str:
    """A name that is safe in a model URI and a shell."""
    return re.sub(r"[^\w.-]+", "-", text)
