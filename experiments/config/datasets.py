"""The `data` axis. Each dataset is resolved once per sweep."""

import re
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from experiments.config.options import Config
from rockburst.cases.downloads import Unavailable
from rockburst.cases.published import published_rows, shallow_rows
from rockburst.cases.simulated import simulated_rows
from rockburst.cases.table import Cases, assemble, conflicts
from rockburst.digest import digest
from rockburst.errors import UserError
from rockburst.schema import INPUTS

SIMULATED = "SIMULATED DATA: these scores and models say nothing about real rock."
STAND_IN = {"kind": "simulated", "rows": 320, "seed": 0}


@dataclass(frozen=True)
class Dataset:
    kind: str
    model_name: str
    """Where its best model is registered."""
    cases: Cases

    def describe(self) -> str:
        cases, distinct = self.cases, self.cases.distinct
        groups = f"{distinct['site'].nunique():,} {'sites' if cases.has_sites else 'rocks'}"
        text = f"{cases.name}: {len(distinct):,} cases in {groups}"
        if repeats := len(cases.rows) - len(distinct):
            text += f", besides {repeats:,} repeats"
        if clashes := len(conflicts(distinct).drop_duplicates(list(INPUTS))):
            text += f"; {clashes:,} set(s) of inputs occur with more than one grade"
        return text + "."


@dataclass
class Datasets:
    notices: list[str] = field(default_factory=list)
    """What the user must be told, at the start and again at the end."""
    _loaded: dict[str, Dataset] = field(default_factory=dict)

    def load(self, data: Config) -> Dataset:
        key = digest(data)
        if key not in self._loaded:
            self._loaded[key] = self._read(data)
        return self._loaded[key]

    def _read(self, data: Config) -> Dataset:
        match data["kind"]:
            case "simulated":
                self._notice(SIMULATED)
                rows = simulated_rows(data["rows"], data["seed"])
                return Dataset("simulated", "rockburst-demo", assemble("simulated", rows))
            case "shallow":
                return Dataset("shallow", "rockburst-shallow", assemble("shallow", shallow_rows()))
            case "file":
                if not data["path"]:
                    raise UserError("data=file needs data.path=FILE.")
                path, rows = _own(data["path"], data)
                cases = assemble(path.name, rows)
                if not cases.has_sites:
                    self._notice(
                        f"{path.name} names no sites, so folds keep rocks apart instead. "
                        "Expect lower scores at a new site."
                    )
                return Dataset("file", f"rockburst-{_slug(path)}", cases)
        if data["extra"]:
            path, rows = _own(data["extra"], data)
            if rows["site"].isna().any():
                # Split by rock, they would be tested beside their neighbours, as if at a new site.
                self._notice(f"The cases of {path.name} that name no site count as one site.")
                rows = rows.fillna({"site": path.name})
            cases = assemble(f"published+{path.name}", pd.concat([published_rows(), rows]))
            return Dataset("published", f"rockburst-plus-{_slug(path)}", cases)
        try:
            return Dataset("published", "rockburst", assemble("published", published_rows()))
        except Unavailable as error:
            if data["kind"] != "auto":
                raise
            self._notice(f"The published cases are not at hand: {error}")
            return self.load(STAND_IN)

    def _notice(self, text: str) -> None:
        if text not in self.notices:
            self.notices.append(text)


def _own(file: str, data: Config) -> tuple[Path, pd.DataFrame]:
    from rockburst.cases.files import file_rows

    path = Path(str(file)).expanduser()
    # YAML reads a sheet called 2024 as a number.
    sheet = None if data["sheet"] is None else str(data["sheet"])
    return path, file_rows(path, data["columns"], data["grades"], sheet)


def _slug(path: Path) -> str:
    """The file's stem, as a name that is safe in a model URI and a shell."""
    return re.sub(r"[^\w.-]+", "-", path.stem)
