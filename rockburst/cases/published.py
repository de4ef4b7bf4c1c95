"""The published tables as cases, each with the source that it was cited from."""

import docx
import numpy as np
import pandas as pd

from rockburst.cases.downloads import DONG, RBF_AR, SHALLOW, ZHOU, Publication, fetch
from rockburst.cases.table import CASE
from rockburst.schema import GRADES, INPUTS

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


def published_rows() -> pd.DataFrame:
    """All 387 rows of the four tables, repeats included."""
    zhou_blocks = np.searchsorted(ZHOU_BLOCKS, np.arange(ZHOU_BLOCKS[-1]) + 1) + 1
    zhou = _csv(ZHOU, [f"zhou-{block:02}" for block in zhou_blocks])
    # The first 21 rows retell the projects of Zhou's first block with rescaled strengths.
    rbf_ar = _csv(RBF_AR, ["zhou-01"] * 21 + ["shallow-41"] * 5)
    dong = _csv(DONG, [f"dong-{source:02}" for source, rows in DONG_BLOCKS for _ in range(rows)])
    return pd.concat([zhou, dong, rbf_ar, shallow_rows()], ignore_index=True)


def shallow_rows() -> pd.DataFrame:
    """The 69 rows of the shallow-rockburst paper."""
    (table,) = docx.Document(str(fetch(SHALLOW))).tables
    cells = [[cell.text.strip() for cell in row.cells[2:]] for row in table.rows[2:]]
    rows = pd.DataFrame(cells, columns=[*CASE, "reference"])
    site = "shallow-" + rows.pop("reference").str.extract(r"(\d+)$", expand=False)
    return rows.astype(dict.fromkeys(INPUTS, float)).assign(
        grade=rows["grade"].str.lower().map(GRADES.index),
        source="shallow69: " + site,
        site=site,
        cited=True,
    )


def _csv(publication: Publication, sites: list[str]) -> pd.DataFrame:
    table = pd.read_csv(fetch(publication))[["σθ", "σc", "σt", "Wet", "MR"]]
    name = publication.file.removesuffix(".csv")
    source = [f"{name}: {site}" for site in sites]
    return table.set_axis(CASE, axis=1).assign(source=source, site=sites, cited=True)
