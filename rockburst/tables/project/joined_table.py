"""Write a project as the one table that the reader takes, and that a checker can follow."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from rockburst.mechanics.survey import SURVEY
from rockburst.tables.chainage import station
from rockburst.tables.columns.candidates import HeaderRules
from rockburst.tables.project.join import Pieces, Project
from rockburst.tables.rows import written_out
from rockburst.task.cells.columns import Column
from rockburst.task.definition import Quantity
from rockburst.task.language import _, language
from rockburst.task.remarks import joined, no_remarks, remark

SOURCE, COUNT, JUDGED = "Profile row", "Specimens", "Grade by judgement"
_COPIED_LABELS = {
    "face": "Face",
    "place": "Place",
    "date": "Date",
    "grade": "Observed grade",
    "rock_unit": "Rock unit",
}
_HEADERS = {
    "depth": "Cover",
    "axis_azimuth": "Axis azimuth",
    "stress_azimuth": "σH azimuth",
    "angle": "Angle to σH",
    "diameter": "Diameter",
}
# These are not left to a catalogue, since the reader must know each of them.
_CHINESE = {
    SOURCE: "纵断面行号",
    COUNT: "试件数",
    JUDGED: "经验判定等级",
    "Drive": "线别",
    "From": "起点里程",
    "To": "终点里程",
    "Length (m)": "长度(m)",
    "Face": "掌子面",
    "Place": "巷道",
    "Date": "日期",
    "Observed grade": "实际岩爆等级",
    "Rock unit": "岩性",
    "Cover (m)": "埋深(m)",
    "Axis azimuth (deg)": "轴线方位角(°)",
    "σH azimuth (deg)": "σH方位角(°)",
    "Angle to σH (deg)": "与洞轴线夹角(°)",
    "Diameter (m)": "洞径(m)",
}
_WRONG = "wrong"
"""Stands in a cell whose value could not be read."""


class JoinedTable:
    """The rows of a project's joined table: one for each piece of a stretch.

    Attributes:
        cells: The table as text. Its headers need no option to be read.
        carried: The headers of the profile's columns that are only carried along.
        remarks: For each row, how its σθ was derived and what to beware of, or "".
        problems: For each row, what is wrong in the profile that its cells no longer show, or "".
    """

    def __init__(self, project: Project, pieces: Pieces, rules: HeaderRules) -> None:
        self._project, self._pieces, self._layout = project, pieces, project.profile.layout
        rows, cover = pieces.rows, project.cover_of(pieces)
        first, last = (project.columns_at(rows, end) for end in cover.T)
        columns = {name: _spanning(first[name], last[name]) for name in first}
        # The stresses rise together with the cover. The reader would take their ranges as
        # independent, and so overstate that of σθ, which is therefore worked out here.
        start, end = (project.derive_at(rows, each).known for each in cover.T)
        for name in start.keys() & {"angle", "sigma_theta"}:
            columns[name] = _spanning(start[name].column, end[name].column)
        if project.profile.induced:
            columns = {name: c for name, c in columns.items() if name not in ("sigma_1", "sigma_3")}

        layout = self._layout
        known = {*layout.headers_of(layout.measurements), *layout.unit_columns}
        known |= {each.header for each in layout.labels.values()}
        # A column that resembles a quantity's would be asked about when the table is read again.
        self.carried = [
            header
            for header in layout.cells
            if header not in known
            if all(m.name == "grade" and not m.sure for m in rules.lexicon.meanings(header))
        ]
        texts = self._places() | self._quantities(columns) | self._rock()
        if language().startswith("zh"):
            texts = {_CHINESE.get(header, header): cells for header, cells in texts.items()}
        texts |= {header: self._copy(header) for header in self.carried if header not in texts}
        self.cells = pd.DataFrame(texts, dtype="str")
        cautions = self._cautions(cover.max(axis=1))
        self.remarks = joined(start["sigma_theta"].assumptions, *cautions)
        self.problems = self._problems(columns)

    def _copy(self, header: str) -> np.ndarray:
        """Give each joined row its stretch's cell under this header, with dittos resolved."""
        return written_out(self._layout.cells[header]).to_numpy(object)[self._pieces.rows]

    def _places(self) -> dict[str, np.ndarray]:
        """Write the columns that identify each row, such as its drive, chainages and date."""
        labels, rows = self._layout.labels, self._pieces.rows
        locations = self._project.locations[rows]
        texts = {SOURCE: self._layout.cells.index.to_numpy()[rows].astype(str)}
        if (locations.drives != "").any():
            texts["Drive"] = locations.drives
        if "chainage" in labels:
            written = self._copy(labels["chainage"].header)
            spans = self._pieces.spans
            ends = np.where(locations.backwards[:, None], spans[:, ::-1], spans)
            for header, metres in zip(("From", "To"), ends.T, strict=True):
                texts[header] = np.array(
                    list(map(_chainage, metres, written, locations.prefixes, strict=True))
                )
        if "length" in labels:
            lengths = np.diff(self._pieces.spans)[:, 0]
            texts["Length (m)"] = _cells(
                Column.exact(np.where(lengths > 0, lengths, locations.lengths)), 9
            )
        for name, header in _COPIED_LABELS.items():
            if name in labels:
                texts[header] = self._copy(labels[name].header)
        return texts

    def _quantities(self, columns: Mapping[str, Column]) -> dict[str, np.ndarray]:
        """Write each measured or derived quantity as a column of text, by its header."""
        task, texts = self._project.profile.task, {}
        # What is given comes before what follows from it.
        for name in dict.fromkeys(["depth", *(each.name for each in SURVEY), *task.quantities]):
            quantity = task.quantities.get(name, self._layout.quantities[name])
            is_text = name == "shape" or getattr(quantity, "kind", None) == "category"
            if name in columns and is_text:
                texts[name] = self._copy(self._layout.headers_of([name])[0])
            elif name in columns:
                texts[_header(quantity)] = _cells(columns[name])
        return texts

    def _rock(self) -> dict[str, np.ndarray]:
        """Write the columns for the number of specimens and the grade by judgement, if any."""
        rock, labels, rows = self._project.rock, self._layout.labels, self._pieces.rows
        texts = {COUNT: rock.counts[rows].astype(str)} if rock else {}
        judged = rock.judged[rows] if rock else no_remarks(len(rows))
        if "judged_grade" in labels:
            own = self._copy(labels["judged_grade"].header)
            judged = np.where(own != "", own, judged)
        if (judged != "").any():
            texts[JUDGED] = judged
        return texts

    def _cautions(self, deepest: np.ndarray) -> list[np.ndarray]:
        """List remarks by row: on its specimens, and on cover far from the stress tests."""
        rock, field = self._project.rock, self._project.field
        cautions = [rock.remarks[self._pieces.rows]] if rock else []
        if field:
            far = np.logical_or.reduce([line.is_far_from(deepest) for line in field.lines])
            text = _("its cover is far beyond the depths at which the stresses were measured")
            cautions.append(remark(far, text))
        return cautions

    def _problems(self, columns: Mapping[str, Column]) -> np.ndarray:
        """Give each row's first fault: a line with slipped cells, or a wrong value."""
        layout, rows = self._layout, self._pieces.rows
        problems = layout.ragged[rows].astype(object)
        for name, column in columns.items():
            for at, reason in column.faults.items():
                problems[at] = problems[at] or f"{name}: {reason}"
        return problems


def _spanning(first: Column, last: Column) -> Column:
    """The range that holds both columns' values, with the larger of their deviations."""
    low = np.minimum(first.values - first.half_ranges, last.values - last.half_ranges)
    high = np.maximum(first.values + first.half_ranges, last.values + last.half_ranges)
    deviations = np.maximum(first.deviations, last.deviations)
    faults = last.faults | first.faults
    return Column((low + high) / 2, np.nan_to_num((high - low) / 2), deviations, faults)


def _header(quantity: Quantity) -> str:
    """Write a quantity's header for the joined table, with its unit in brackets."""
    word = quantity.symbol if quantity.symbol and " " not in quantity.symbol else quantity.name
    word = _HEADERS.get(quantity.name, word)
    return f"{word} ({quantity.unit})" if quantity.unit else word


def _cells(column: Column, digits: int = 5) -> np.ndarray:
    """Write each value as a number, a range or a mean with its deviation."""

    def number(value: float, digits: int = digits) -> str:
        return np.format_float_positional(value, digits, fractional=False, trim="-")

    def cell(value: float, half_range: float, deviation: float) -> str:
        if np.isnan(value):
            return ""
        if deviation > 1e-9:  # A cell holds one kind of uncertainty.
            return f"{number(value)} ± {number(np.hypot(deviation, half_range / np.sqrt(3)), 4)}"
        low, high = number(value - half_range), number(value + half_range)
        return low if low == high else f"{low}–{high}"

    cells = np.array(
        list(map(cell, column.values, column.half_ranges, column.deviations, strict=True)), object
    )
    cells[list(column.faults)] = _WRONG
    return cells


def _chainage(metres: float, written: str, prefix: str) -> str:
    """Write a chainage as a station if the profile does, and leave one that cannot be read."""
    if np.isnan(metres):
        return written
    if "+" not in written or metres < 0:
        return f"{metres:.3f}".rstrip("0").rstrip(".")
    return station(prefix or "K", metres)
