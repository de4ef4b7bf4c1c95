"""A user's own graded cases."""

from pathlib import Path

import pandas as pd

from rockburst.errors import UserError
from rockburst.schema import GRADES


def file_rows(path: Path, columns: dict[str, str], grades: str | None) -> pd.DataFrame:
    """The inputs, `grade` (0 to 3), `site` and `source` of each row of a file."""
    if not path.is_file():
        raise UserError(f"{path} does not exist.")
    rows = pd.read_csv(path, keep_default_na=False, na_values=[""]).rename(columns=columns)
    rows["grade"] = rows["grade"].map(lambda g: GRADES.index(g) if g in GRADES else g)
    return rows.assign(source=path.name)
