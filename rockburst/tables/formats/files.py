"""Any file that holds a table, as a grid of text."""

from pathlib import Path

import pandas as pd

from rockburst.errors import UserError
from rockburst.tables.formats.cells import MAX_BYTES, Score, limit
from rockburst.tables.formats.text import read_text
from rockburst.tables.options import ReadOptions
from rockburst.task.spelling import key

WORKBOOKS = (".xlsx", ".xlsm", ".xls")


def read_grid(path: Path, score: Score, options: ReadOptions) -> pd.DataFrame:
    """The rows and columns that are not blank, stripped. NaN is where a line has ended early."""
    try:
        limit(path, path.stat().st_size, MAX_BYTES, "bytes")
        if path.suffix.lower() in WORKBOOKS:
            from rockburst.tables.formats.workbook import read_workbook

            if key(options.encoding or "utf-8") != "utf8" and not options.shared:
                raise UserError(f"{path} is a workbook, which needs no encoding. Leave it out.")
            grid = read_workbook(path, score, options.sheet and str(options.sheet))
        elif options.sheet and not options.shared:
            raise UserError(f"{path} is not a workbook, so it has no sheet {options.sheet!r}.")
        else:
            grid = read_text(path, score, options.encoding)
    except FileNotFoundError:
        raise UserError(f"{path} does not exist.") from None
    except OSError as error:
        raise UserError(f"{path} cannot be read: {error.strerror or error}.") from None
    grid = pd.DataFrame({column: cells.str.strip() for column, cells in grid.items()})
    filled = grid.notna() & grid.ne("")
    if not filled.any(axis=None):
        raise UserError(f"{path} is empty.")
    return grid.loc[filled.any(axis=1), filled.any()]
