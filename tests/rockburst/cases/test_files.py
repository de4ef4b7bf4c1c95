import os
from pathlib import Path

import numpy as np
import pytest

from experiments.config.grid import read_grid
from rockburst.cases.files import file_rows
from rockburst.cases.table import CASE
from rockburst.errors import UserError

HEADER = "σθ,σc,σt,Wet,grade\n"


def test_the_published_csv_files_read_as_they_are(published):
    folder = Path(os.environ["ROCKBURST_DATA"])
    files = [file_rows(folder / f"{n}.csv", {}, None) for n in ("zhou2016", "dong2013", "rbf_ar")]
    np.testing.assert_allclose(
        np.vstack([rows[CASE] for rows in files]), published.rows[CASE][:318]
    )


def test_an_incomplete_row_is_left_out_and_listed(write, capsys):
    rows = file_rows(write(f"{HEADER}60,130,7,4,None\n61,130,7,,light\n62,130,7,4,\n"), {}, None)
    assert rows[CASE].to_numpy().tolist() == [[60, 130, 7, 4, 0]]
    assert "no wet in row 3; no grade in row 4" in capsys.readouterr().err


def test_a_wrong_row_stops_the_training(write):
    with pytest.raises(UserError, match=r"row 3, sigma_c \('σc'\): -1 is not above zero"):
        file_rows(write(f"{HEADER}60,130,7,4,none\n60,-1,7,4,light\n"), {}, None)


def test_extra_cases_join_the_published_ones_under_their_own_name(published, write):
    path = write(f"{HEADER}61.3,133.3,7.77,4.44,light\n91.3,233.3,9.77,6.44,strong\n", "adit.csv")
    (point,) = read_grid([f"data.extra='{path}'"]).points
    cases = point.dataset.cases.distinct
    assert point.dataset.model_name == "rockburst-plus-adit"
    assert (len(cases), cases["site"].nunique()) == (322, 44)
