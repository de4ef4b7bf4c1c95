"""From a file to inputs in MPa, with what was derived and what is wrong in each row."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from rockburst.errors import UserError
from rockburst.schema import INPUTS
from rockburst.tables.headers import MEGAPASCALS, OPTION
from rockburst.tables.layout import LABELS, Layout, read_layout, seen
from rockburst.task.numerals import EITHER, PLAIN, decimal_mark, doubt
from rockburst.task.validation import OPTIONAL, Faults, find_problems, parse

DERIVATIONS = (
    ("sigma_theta", ("stress_ratio", "sigma_c"), lambda ratio, sigma_c: ratio * sigma_c),
    # Kirsch: the wall of a circular opening in elastic rock.
    ("sigma_theta", ("sigma_1", "sigma_3"), lambda major, minor: 3 * major - minor),
    ("sigma_t", ("brittleness", "sigma_c"), lambda ratio, sigma_c: sigma_c / ratio),
)
SUMMARY = (
    r"(?:grand |sub-?)?totals?|sum|mean|average|avg|median|m(?:in|ax)(?:imum)?|std(?:ev)?"
    r"|合计|总计|平均值?|均值|最[大小]值|标准差"
)


@dataclass(frozen=True, eq=False)
class Table:
    path: Path
    cells: pd.DataFrame
    """The user's own columns as text, by row number."""
    headers: dict[str, str]
    """The header of each quantity that the table has."""
    units: dict[str, str]
    """The stresses that were not in MPa, and their units."""
    numbers: dict[str, np.ndarray]
    """Each quantity as it was read, in its own unit. NaN is blank or unreadable."""
    unreadable: Faults
    inputs: np.ndarray
    """`INPUTS` in MPa, derived where need be."""
    derived: np.ndarray
    """For each row, which inputs were derived and from what, or ""."""
    problems: np.ndarray
    """For each row, why it cannot be graded, or ""."""

    @property
    def rows(self) -> np.ndarray:
        return self.cells.index.to_numpy()

    @property
    def good(self) -> np.ndarray:
        return self.problems == ""

    @property
    def labels(self) -> pd.Series:
        """What the user calls each row: its chainage, or the first column that is no quantity."""
        own = [self.headers["chainage"]] if "chainage" in self.headers else self._unused
        return self.cells[own[0]] if own else pd.Series("", self.cells.index, name="")

    @property
    def _unused(self) -> list[str]:
        return [header for header in self.cells if header not in self.headers.values()]

    def column(self, name: str) -> pd.Series | None:
        return self.cells[self.headers[name]] if name in self.headers else None

    def notes(self) -> list[str]:
        """What the user should know about how the file was read."""
        notes = [f"{name} was converted from {unit} to MPa." for name, unit in self.units.items()]
        for name in OPTIONAL:
            if not _available(name, self.headers):
                advice = f" If it has, name it with {OPTION}." if self._unused else ""
                notes.append(f"{self.path.name} has no column for {name}.{advice}")
        return notes


def read_table(
    path: Path,
    columns: Mapping[str, str] | None = None,
    sheet: str | None = None,
    labels: Collection[str] = LABELS,
) -> Table:
    layout = read_layout(path, columns or {}, sheet, labels)
    lacking = [n for n in INPUTS if n not in OPTIONAL and not _available(n, layout.headers)]
    if lacking:
        raise UserError(
            f"{path} has no column for {' or '.join(lacking)}. {seen(layout.cells)} "
            f"Name the right one with {OPTION}."
        )
    numbers, unreadable = _numbers(layout)
    units = {name: unit for name, unit in layout.units.items() if MEGAPASCALS[unit] != 1}
    values = {name: np.full(len(layout.cells), np.nan) for name in INPUTS} | {
        name: column * MEGAPASCALS[units.get(name, "MPa")] for name, column in numbers.items()
    }
    derived, faults = _derive(values, unreadable)
    inputs = np.column_stack([values[name] for name in INPUTS])
    shown = {n: f"{n} ({h!r})" for n, h in layout.headers.items() if h.casefold() != n}
    problems = find_problems(inputs, faults, shown)
    explained = (problems != "") & (derived != "")
    problems[explained] += " (" + derived[explained] + ")"
    problems[layout.cells.index.get_indexer(layout.ragged.index)] = layout.ragged.to_numpy()
    summaries = layout.cells.iloc[:, 0].str.fullmatch(f"(?:{SUMMARY})[.:：]?", case=False)
    if not summaries.all():
        problems[summaries.to_numpy(bool)] = "a summary of other rows, not a case"
    return Table(
        path, layout.cells, layout.headers, units, numbers, unreadable, inputs, derived, problems
    )


def _available(name: str, headers: Collection[str]) -> bool:
    ways = [(name,), *(sources for target, sources, _ in DERIVATIONS if target == name)]
    return any(all(source in headers for source in sources) for sources in ways)


def _numbers(layout: Layout) -> tuple[dict[str, np.ndarray], Faults]:
    texts = {n: layout.cells[header] for n, header in layout.headers.items() if n not in LABELS}
    commas = any(cells.str.contains(",", regex=False).any() for cells in texts.values())
    # In these units a stress runs to thousands, so that even a point may group digits.
    large = [name for name, unit in layout.units.items() if MEGAPASCALS[unit] < 0.01]
    decimal: str | None = "."
    if commas or large:
        decimal = decimal_mark(pd.concat(texts.values()).drop_duplicates())
    numbers, unreadable = {}, {}
    for name, cells in texts.items():
        # Plain numbers are converted at once, and every other spelling only once.
        plain = cells.str.fullmatch(PLAIN).to_numpy(bool) & (decimal != ",")
        others = np.flatnonzero(~plain)
        kinds, spellings = pd.factorize(cells.iloc[others])
        parsed, reasons = parse(spellings.tolist(), decimal)
        numbers[name] = np.empty(len(cells))
        numbers[name][plain] = cells[plain].astype("double[pyarrow]").to_numpy(float)
        numbers[name][others] = parsed[kinds]
        bad = np.isin(kinds, list(reasons))
        pairs = zip(others[bad].tolist(), kinds[bad].tolist(), strict=True)
        unreadable[name] = {row: reasons[kind] for row, kind in pairs}
        if name in large and not decimal:
            for row in np.flatnonzero(cells.str.fullmatch(EITHER)).tolist():
                numbers[name][row], unreadable[name][row] = np.nan, doubt(cells.iloc[row])
    return numbers, unreadable


def _derive(values: dict[str, np.ndarray], unreadable: Faults) -> tuple[np.ndarray, Faults]:
    """Fill the blank inputs in `values`. A measured value always wins over a derived one."""
    derived = np.full(len(values["sigma_c"]), "", object)
    faults = {name: dict(unreadable.get(name, {})) for name in INPUTS}
    for target, sources, formula in DERIVATIONS:
        if not all(source in values for source in sources):
            continue
        blank = np.isnan(values[target])
        blank[list(faults[target])] = False
        first, second = (values[source] for source in sources)
        wrong = dict.fromkeys(
            np.flatnonzero(first <= 0).tolist(), f"{sources[0]} is not above zero"
        )
        if "sigma_3" in sources:
            wrong |= dict.fromkeys(
                np.flatnonzero(first < second).tolist(), "sigma_3 exceeds sigma_1"
            )
        for source in sources:
            wrong |= {row: f"{source}: {why}" for row, why in unreadable[source].items()}
        faults[target] |= {
            row: f"cannot be derived, {why}" for row, why in wrong.items() if blank[row]
        }
        blank[list(wrong)] = False
        fill = blank & ~np.isnan(first) & ~np.isnan(second)
        with np.errstate(all="ignore"):
            values[target][fill] = formula(first[fill], second[fill])
        note = np.full(1, f"{target} derived from {' and '.join(sources)}", object)
        derived[fill] = joined(derived[fill], note)
    return derived, faults


def joined(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Two arrays of remarks as one."""
    return first + np.where((first != "") & (second != ""), "; ", "").astype(object) + second
