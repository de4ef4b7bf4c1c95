"""The `data` axis: which cases a task is trained on, and where their best model is registered."""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd

from rockburst.cases import summary
from rockburst.cases.downloads import Unavailable
from rockburst.cases.files import CaseFile, read_case_file
from rockburst.cases.outside import OutsideTable, read_outside
from rockburst.cases.published import check_fits, published_kind, published_rows, shallow_rows
from rockburst.cases.simulated import simulated_rows
from rockburst.cases.table import Cases, assemble
from rockburst.errors import UserError
from rockburst.tables.options import READING, ReadOptions
from rockburst.task.definition import Task
from rockburst.task.digest import digest
from rockburst.task.shipped import shipped

SIMULATED = "SIMULATED DATA: these scores and models say nothing about real rock."

Data = dict[str, Any]


@dataclass(frozen=True)
class Dataset:
    """The cases that points are fitted and tested on."""

    kind: str
    model_name: str
    """Where its best model is registered."""
    cases: Cases
    test: OutsideTable | None = None
    """Every run is scored on it, and nothing is chosen by it."""

    def describe(self) -> str:
        """Say in a line how many cases and sites there are."""
        return summary.describe(self.cases)


@dataclass
class Datasets:
    """Reads each dataset of a sweep once."""

    notices: list[str] = field(default_factory=list)
    """What the user must be told, at the start and again at the end."""
    _loaded: dict[str, Dataset] = field(default_factory=dict)

    def load(self, data: Data, task: Task) -> Dataset:
        """Read the cases that the `data` settings name, unless they have been read already."""
        key = digest(data, task)
        if key not in self._loaded:
            _check_options(data)
            dataset = self._read(data, task)
            self._loaded[key] = self._tested(dataset, data) if data.get("test") else dataset
            self._check_tests()
        return self._loaded[key]

    def _tested(self, dataset: Dataset, data: Data) -> Dataset:
        """Give the dataset with the outside test table of `data.test` read and attached."""
        path, own = _path(data["test"]), data.get("test_options") or {}
        # With no options of its own, it is read with those of the training file.
        borrowed = bool(data.get("path") or data.get("extra")) and not own
        options = replace(_options(data | own), shared=borrowed)
        test = read_outside(path, dataset.cases.task, options)
        if test.wrong:
            raise UserError(f"{path} has rows that cannot be scored. Correct them:\n{test.wrong}")
        self._notice(*test.notes)
        return replace(dataset, test=test)

    def _check_tests(self) -> None:
        """Refuse a sweep that gives the same cases more than one `data.test` table.

        A run has one set of `test_*` metrics, so one dataset cannot have two test tables.
        """
        tests = defaultdict(set)
        for each in self._loaded.values():
            tests[each.cases.hash].add(each.test.hash if each.test else None)
        if any(len(hashes) > 1 for hashes in tests.values()):
            raise UserError("data.test takes one file in a sweep. rockburst score tests on others.")

    def _read(self, data: Data, task: Task) -> Dataset:
        """Read the simulated, published or user's cases that the `data` settings ask for."""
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
                path = _path(data["path"])
                own = self._own(path, task, data)
                cases = assemble(path.name, own.task, own.rows, own.order)
                return Dataset("file", f"rockburst-{_slug(path.stem)}", cases)
        if data["extra"]:
            path = _path(data["extra"])
            cases = self._with_published(path, task, data)
            return Dataset("published", f"{family}-plus-{_slug(path.stem)}", cases)
        try:
            return Dataset("published", family, assemble(_name(task), task, published_rows(task)))
        except Unavailable as error:
            if data["kind"] != "auto" or published_kind(task) != "design":
                raise
            self._notice(f"The published cases are not at hand: {error}")
            return self._read(shipped("data", "simulated"), task)

    def _with_published(self, path: Path, task: Task, data: Data) -> Cases:
        """Join the cases in the user's file to the published ones."""
        published = published_rows(task, added=task.input_names)
        own = self._own(path, task, data)
        for name in task.input_names:
            if name not in published:
                self._notice(f"The published cases lack {name}, and get a value typical of yours.")
        rows = own.rows
        if "site" in published and rows["site"].isna().any():
            # Split by rock, they would be tested beside their neighbours, as if at a new site.
            self._notice(f"The cases of {path.name} that name no site count as one site.")
            rows = rows.fillna({"site": path.name})
        return assemble(f"{_name(task)}+{path.name}", own.task, pd.concat([published, rows]))

    def _own(self, path: Path, task: Task, data: Data) -> CaseFile:
        """Read the user's file of cases, and keep the reader's notes to show later."""
        own = read_case_file(path, task, _options(data), data.get("order"), data["allow"])
        self._notice(*own.notes)
        return own

    def _notice(self, *texts: str) -> None:
        """Keep these messages to show to the user, each only once."""
        self.notices += [text for text in texts if text not in self.notices]


def _name(task: Task) -> str:
    """What a task's published cases are called."""
    return "published" if published_kind(task) == "design" else published_kind(task)


def _check_options(data: Data) -> None:
    """Refuse an option for reading a file where there is no file to read."""
    has_file = data["kind"] == "file" or data.get("extra") or data.get("test")
    for name in READING:
        if data.get(name) and not has_file:
            raise UserError(
                f"data.{name} says how to read a file, but none is given with data=file "
                "data.path=FILE, data.extra=FILE or data.test=FILE."
            )
    if data.get("allow") and not (data.get("path") or data.get("extra")):
        raise UserError("data.allow needs a file of your own, in data.path or data.extra.")
    if data.get("test_options") and not data.get("test"):
        raise UserError("data.test_options needs data.test=FILE.")
    for name in data.get("test_options") or {}:
        if name not in READING:
            raise UserError(f"data.test_options takes {', '.join(READING)}, and not {name}.")


def _options(data: Data) -> ReadOptions:
    """Turn the `data` settings into options for reading a table, such as its sheet."""
    # YAML reads a sheet or a header called 2024 as a number.
    columns = {str(name): str(header) for name, header in (data.get("columns") or {}).items()}
    given = [name for name in READING if name != "columns" and data.get(name) is not None]
    texts: dict[str, Any] = {name: str(data[name]) for name in given}
    return ReadOptions(columns, **texts)


def _path(text: Any) -> Path:
    """Turn a setting's value into a path, with `~` expanded to the home folder."""
    return Path(str(text)).expanduser()


def _slug(text: str) -> str:
    """A name that is safe in a model URI and a shell."""
    return re.sub(r"[^\w.-]+", "-", text)
