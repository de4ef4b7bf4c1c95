import pytest
import xlsxwriter

from rockburst.errors import UserError
from rockburst.task.questions import Question

ROWS = [["σθ", "σc", "σt", "Wet"], [62.5, 130, 7.5, 4.8], [21, None, "6.1", 2.2]]
INPUTS = [[62.5, 130, 7.5, 4.8], [21, 130, 6.1, 2.2]]
FAR = {"A1": "notes", "XFD1048576": "the last cell"}


def test_a_workbook_has_titles_merged_cells_and_other_sheets(read, workbook):
    others = {"Geology": {"A1": "From", "B1": "To", "C1": "Depth"}}
    table = read(workbook([["Tunnel 4"], [], *ROWS], ["A1:D1", "B4:B5"], others=others))
    assert table.measured.values.tolist() == INPUTS
    assert (table.title, table.rows.tolist()) == ("Tunnel 4", [4, 5])


def test_several_tables_are_asked_about(read, workbook):
    path = workbook(ROWS, others={"Log": {"A1": "σθ", "B1": "UCS", "A2": 50, "B2": 99}})
    with pytest.raises(Question, match="--sheet Log") as refusal:
        read(path)
    assert list(refusal.value.choices) == ["Sheet", "Log"]
    assert read(path, sheet="Log").measured.values[0, 1] == 99


def test_a_merged_header_holds_for_each_column_below_it(read, workbook):
    rows = [
        ["Chainage", None, "In-situ stress (kPa)", None, "UCS (MPa)", None],
        [None, None, "σ1", "σ3", "min", "max"],
        ["K0+000", "K0+300", 30000, 10000, 110, 140],
    ]
    table = read(workbook(rows, ["A1:B2", "C1:D1", "E1:F1"]))
    assert table.measured.values[0, :2].tolist() == [80, 125]
    assert table.spans.tolist() == [[0, 300]]


@pytest.mark.parametrize("cells", [{}, {"F300000": "checked"}], ids=["loaded", "streamed"])
def test_a_formula_with_no_stored_value_is_a_problem_and_not_a_blank(read, workbook, cells):
    rows = [*ROWS, [30, 130, 7.5, "=D2"], ["=A2", "=B2", "=C2", "=D2"]]
    table = read(workbook(rows, ["B2:B3"], cells))
    assert table.measured.values[:2].tolist() == INPUTS
    assert table.rows.tolist()[:4] == [2, 3, 4, 5]
    assert ["no stored value" in problem for problem in table.problems[:4]] == [0, 0, 1, 1]


def test_a_formula_with_a_stored_value_is_that_value(read, tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "book.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["σθ", "σc"])
        sheet.write_formula(1, 0, "=2*30", None, 60)
        sheet.write_number(1, 1, 130)
    assert read(path).measured.values[0, :2].tolist() == [60, 130]


def test_a_far_cell_on_another_sheet_costs_nothing(read, workbook):
    # Loaded as a rectangle, this sheet would take 500 GB.
    assert read(workbook(ROWS, ["B2:B3"], others={"Notes": FAR})).measured.values.tolist() == INPUTS


def test_a_long_note_in_many_rows_is_held_once(read, tmp_path):
    note = "jointed " * 4000
    with xlsxwriter.Workbook(path := tmp_path / "book.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["σθ", "σc", "Note"])
        for row in range(1, 3501):
            sheet.write_row(row, 0, [60, 130, note])
    notes = read(path).cells["Note"]
    assert (len(notes), notes.iloc[0]) == (3500, note.strip())
    assert notes.iloc[-1].endswith("(as in row 2)")


def test_a_damaged_workbook_is_refused(read, workbook):
    path = workbook(ROWS)
    path.write_bytes(path.read_bytes()[:900])
    with pytest.raises(UserError, match="not a workbook that can be read"):
        read(path)
