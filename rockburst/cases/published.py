"""The published tables as cases, each with the source that it was cited from."""

from collections.abc import Collection
from xml.etree import ElementTree
from zipfile import ZipFile

import numpy as np
import pandas as pd
from python_calamine import CalamineWorkbook

from rockburst.cases.downloads import DONG, MICROSEISMIC, RBF_AR, SHALLOW, ZHOU, Publication, fetch
from rockburst.errors import UserError
from rockburst.task.definition import Task
from rockburst.task.loading import shipped_task

# The last row of each run of rows that Zhou et al. cite from one source.
ZHOU_BLOCKS = (
    *(18, 22, 24, 32, 36, 56, 58, 59, 65, 77, 81, 90, 93, 94, 98, 115, 119, 126, 133, 157),
    *(164, 165, 166, 168, 191, 192, 194, 196, 197, 201, 202, 217, 226, 230, 231, 232, 235),
    *(241, 243, 246),
)
# Each run of rows in Table 2 of Dong et al.: the number of their reference, and how many rows.
DONG_BLOCKS = (
    *((14, 3), (13, 3), (2, 10), (7, 3), (8, 6), (9, 6)),
    *((10, 2), (11, 3), (2, 4), (9, 3), (12, 3)),
)


def published_rows(task: Task | None = None, added: Collection[str] = ()) -> pd.DataFrame:
    """Read the published rows for a task, by default `design`. They may lack the `added` inputs."""
    task = task or shipped_task()
    kind = published_kind(task)
    check_fits(task, kind, "The published cases", added)
    return design_rows() if kind == "design" else microseismic_rows()


def published_kind(task: Task) -> str:
    """Name the shipped task whose published cases come nearest to serving this one."""
    monitored = set(shipped_task("microseismic").input_names) <= set(task.input_names)
    return "microseismic" if monitored else "design"


def fits(task: Task, theirs: Task) -> bool:
    """Whether a task has the grades of another, and all its inputs in the same units."""
    inputs, needed = ({(each.name, each.unit) for each in one.inputs} for one in (task, theirs))
    return task.grade_names == theirs.grade_names and needed <= inputs


def check_fits(task: Task, kind: str, what: str, added: Collection[str] = ()) -> None:
    """Refuse a task that the cases of the shipped task `kind` cannot serve."""
    theirs = shipped_task(kind)
    own = "Give your own cases with data=file data.path=FILE"
    if not fits(task, theirs):
        raise UserError(
            f"{what} cannot serve the task {task.name}: the inputs there are "
            f"{', '.join(theirs.input_names)}, and the grades {', '.join(theirs.grade_names)}. "
            f"{own}."
        )
    lacking = [name for name in task.input_names if name not in (*theirs.input_names, *added)]
    if lacking:
        raise UserError(
            f"{what} cannot serve this task: no case there has {' or '.join(lacking)}. "
            f"{own}, or add them to the published ones with data.extra=FILE."
        )


def design_rows() -> pd.DataFrame:
    """Read all 387 rows of the four tables of design cases, repeats included."""
    zhou_blocks = np.searchsorted(ZHOU_BLOCKS, np.arange(ZHOU_BLOCKS[-1]) + 1) + 1
    zhou = _csv(ZHOU, [f"zhou-{block:02}" for block in zhou_blocks])
    # The first 21 rows retell the projects of Zhou's first block with rescaled strengths.
    rbf_ar = _csv(RBF_AR, ["zhou-01"] * 21 + ["shallow-41"] * 5)
    dong = _csv(DONG, [f"dong-{source:02}" for source, rows in DONG_BLOCKS for _ in range(rows)])
    return pd.concat([zhou, dong, rbf_ar, shallow_rows()], ignore_index=True)


def shallow_rows() -> pd.DataFrame:
    """Read the 69 rows of the shallow-rockburst paper."""
    task = shipped_task()
    cells = [row[2:] for row in _word_table(SHALLOW)[2:]]
    rows = pd.DataFrame(cells, columns=[*task.input_names, "grade", "reference"])
    # A reference is written once, in a cell that spans all its rows.
    site = "shallow-" + rows.pop("reference").str.extract(r"(\d+)$", expand=False).ffill()
    return rows.astype(dict.fromkeys(task.input_names, float)).assign(
        grade=rows["grade"].str.lower().map(task.grade_names.index),
        source="shallow69: " + site,
        site=site,
    )


def microseismic_rows() -> pd.DataFrame:
    """Read the 91 monitored cases of Jinping II. They are from one project, and name no site."""
    task = shipped_task("microseismic")
    # Each record is one cell: its number, the inputs and the grade, with spaces between.
    with CalamineWorkbook.from_path(fetch(MICROSEISMIC)) as book:
        cells = book.get_sheet_by_index(0, load_merged_cells=False).to_python()
    records = [str(cell).split()[1:] for (cell,) in cells]
    rows = pd.DataFrame(records, columns=[*task.input_names, "grade"])
    return rows.astype(dict.fromkeys(task.input_names, float)).assign(
        grade=rows["grade"].str.lower().map(task.grade_names.index), source="microseismic91"
    )


def _word_table(publication: Publication) -> list[list[str]]:
    """Read the text of each cell in a published Word file that holds one table."""
    with ZipFile(fetch(publication)) as archive:
        document = ElementTree.fromstring(archive.read("word/document.xml"))
    return [
        ["".join(cell.itertext()).strip() for cell in row.findall("{*}tc")]
        for row in document.findall(".//{*}tr")
    ]


def _csv(publication: Publication, sites: list[str]) -> pd.DataFrame:
    """Read a published CSV file as cases, given the name of each row's site."""
    task = shipped_task()
    table = pd.read_csv(fetch(publication), encoding="utf-8")
    table = table[[*(each.symbol for each in task.inputs), "MR"]]
    name = publication.file.removesuffix(".csv")
    source = [f"{name}: {site}" for site in sites]
    return table.set_axis([*task.input_names, "grade"], axis=1).assign(source=source, site=sites)
