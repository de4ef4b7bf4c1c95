import re

import numpy as np
import openpyxl
import pytest

from rockburst.errors import UserError
from rockburst.tables import grid
from rockburst.tables.reader import read_table

HEADER = "sigma_theta,sigma_c,sigma_t,wet\n"
ROWS = "62.5,130,7.5,4.8\n21,95,6.1,2.2\n"
INPUTS = [[62.5, 130, 7.5, 4.8], [21, 95, 6.1, 2.2]]
SAVED = {
    "clean": HEADER + ROWS,
    "semicolons and decimal commas": (HEADER + ROWS).replace(",", ";").replace(".", ","),
    "tabs": (HEADER + ROWS).replace(",", "\t"),
    "Excel's mark and line ends": "\ufeff" + (HEADER + ROWS).replace("\n", "\r\n"),
    "a title and blank rows": f"Tunnel 4, east\n\n{HEADER},,,\n{ROWS}\n\n",
    "spaces and case": " SIGMA_THETA , Sigma C,sigma-t ,WET\n" + ROWS.replace(",", " , "),
    "symbols": "σθ/MPa,σc (MPa),σt [MPa],Wet\n" + ROWS,
    "abbreviations": "MTS,UCS (MPa),BTS,EEI\n" + ROWS,
    "Chinese": "最大切向应力/MPa,单轴抗压强度,抗拉强度（MPa）,弹性能量指数\n" + ROWS,
    "a units row": f"{HEADER}kPa,GPa,MPa,-\n62500,0.13,7.5,4.8\n21000,0.095,6.1,2.2\n",
    "units in headers": "σθ (kPa),UCS/GPa,UTS,Wet\n62500,0.13,7.5,4.8\n21000,0.095,6.1,2.2\n",
    "units in a title": f"Stresses in GPa\n{HEADER}.0625,.13,.0075,4.8\n.021,.095,.0061,2.2\n",
    "a header repeated at a page break": f"{HEADER}62.5,130,7.5,4.8\n{HEADER}21,95,6.1,2.2\n",
    "a ratio beside σθ": "σθ/σc,σθ,σc,σt,Wet\n9,62.5,130,7.5,4.8\n9,21,95,6.1,2.2\n",
}


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_a_file_as_people_save_it_reads_as_a_clean_one(write, text):
    table = read_table(write(text))
    np.testing.assert_allclose(table.inputs, INPUTS)
    assert table.good.all()


def test_psi_is_converted_and_said(write):
    table = read_table(write("MTS (psi),UCS (psi),UTS (psi),Wet\n10000,20000,1000,3\n"))
    np.testing.assert_allclose(table.inputs, [[68.9476, 137.8951, 6.8948, 3]], atol=1e-4)
    assert "sigma_c was converted from psi to MPa." in table.notes()


def test_a_workbook_has_titles_merged_cells_and_other_sheets(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes on the survey"])
    sheet = book.create_sheet("Stretches")
    for row in (["Tunnel 4"], [], ["σθ", "σc", "σt", "Wet"], INPUTS[0], [21, None, "6.1", 2.2]):
        sheet.append(row)
    sheet.merge_cells("B4:B5")
    book.save(path := tmp_path / "book.xlsx")
    table = read_table(path)
    np.testing.assert_allclose(table.inputs, [INPUTS[0], [21, 130, 6.1, 2.2]])
    assert table.rows.tolist() == [4, 5]

    book.copy_worksheet(sheet)
    book.save(path)
    with pytest.raises(UserError, match="--sheet"):
        read_table(path)
    assert read_table(path, sheet="Stretches").good.all()


def test_any_other_header_can_be_named_with_its_unit(write):
    path = write("Load,Strength,σt,Wet\n62.5,130000,7.5,4.8\n")
    with pytest.raises(UserError, match=r"no column for sigma_theta or sigma_c.*'Load'"):
        read_table(path)
    table = read_table(path, {"sigma_theta": "load", "sigma_c/kPa": "Strength"})
    np.testing.assert_allclose(table.inputs, INPUTS[:1])


@pytest.mark.parametrize(
    ("text", "inputs", "said"),
    [
        ("σθ/σc,σc,σt,Wet\n0.5,130,7.5,4\n", [65, 130, 7.5, 4], "from stress_ratio and sigma_c"),
        ("σ1,σ3,σc,σt,Wet\n30,12,130,7.5,4\n", [78, 130, 7.5, 4], "from sigma_1 and sigma_3"),
        ("σθ,σc,σc/σt,Wet\n60,130,20,4\n", [60, 130, 6.5, 4], "sigma_t derived from brittleness"),
    ],
)
def test_an_input_is_derived_and_that_is_said(write, text, inputs, said):
    table = read_table(write(text))
    np.testing.assert_allclose(table.inputs, [inputs])
    assert said in table.derived[0]


@pytest.mark.parametrize(
    ("row", "problem"),
    [
        ("60,0,7,4", "sigma_c: 0 is not above zero"),
        ("60,130,-7,4", "sigma_t: -7 is not above zero"),
        ("60,50,50,4", "sigma_t: 50 MPa is not below sigma_c"),
        ("60,130,7,high", "wet: 'high' is not a number"),
        ("60000000,130,7,4", "looks like Pa"),
        (",130,7,4", "sigma_theta: missing"),
        ("60,5,130,7,4", "more cells than the header"),
        ("60,130", "fewer cells than the header"),
    ],
)
def test_a_bad_row_is_kept_with_its_reason(write, row, problem):
    table = read_table(write(f"{HEADER}{ROWS}{row}\n"))
    assert table.rows.tolist() == [2, 3, 4]
    assert table.good.tolist() == [True, True, False]
    assert problem in table.problems[2]


def test_a_number_that_could_be_thousands_is_not_guessed(write):
    table = read_table(write('σθ (kPa),σc,σt,Wet\n"62,500",130,7,4\n'))
    assert "could be 62.500 or 62500" in table.problems[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        (HEADER, "no rows below its header"),
        ("σθ,UCS,σc,σt,Wet\n1,2,3,4,5\n", "several columns for sigma_c"),
        (f'{HEADER}"60,130,7,4\n{ROWS}', "row 2: a cell has a stray quotation mark"),
        (f"{HEADER}{ROWS}σc,σθ,σt,Wet\n{ROWS}", "row 4: a second table starts here"),
        (f"{HEADER}MPa,tons,MPa,-\n{ROWS}", "'tons', under sigma_c, is not one of the units"),
        ("," * 2000 + "\n", "more than 1,000 columns"),
    ],
)
def test_a_file_that_cannot_be_trusted_is_refused_with_the_cause(write, text, message):
    with pytest.raises(UserError, match=re.escape(message)):
        read_table(write(text))


def test_another_encoding_is_named(tmp_path):
    (path := tmp_path / "old.csv").write_bytes(SAVED["Chinese"].encode("gbk"))
    with pytest.raises(UserError, match="UTF-8"):
        read_table(path)


def test_too_many_rows_are_refused(write):
    with pytest.raises(UserError, match="lines, which is the limit"):
        read_table(write(HEADER + "\n" * (grid.MAX_ROWS + 100)))
