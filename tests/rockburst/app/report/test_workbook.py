import openpyxl
import pandas as pd
import pytest

TEXTS = ["=1+1", "<r><t>x</t></r>", "https://example.org"]
TABLE = f"""Trial adit
id,note,chainage,σθ,σc,σt,Wet
007,{TEXTS[0]},0-100,5,100,6,1
008,{TEXTS[1]},100-350,130,150,8,9
009,{TEXTS[2]},350-400,130,0,8,9
"""


@pytest.fixture
def path(predict, write, tmp_path):
    assert predict(write(TABLE), "--output", tmp_path / "out.xlsx") == 1
    return tmp_path / "out.xlsx"


def test_the_first_sheet_has_every_row_coloured_and_filtered(path):
    sheet, frame = openpyxl.load_workbook(path).active, pd.read_excel(path, engine="openpyxl")
    assert len(frame) == 3 and sheet.auto_filter.ref == sheet.dimensions
    cells = dict(zip(frame, sheet[3], strict=True))
    assert (cells["plan_for"].value, cells["plan_for"].fill.fgColor.rgb) == ("strong", "FFA31528")
    share = cells["p_strong"]
    assert share.number_format == "0%" and share.value == round(share.value, 3)
    assert [cells[name].value for name in ("id", "σθ", "length")] == ["008", 130, 250]


def test_text_stays_text(path):
    notes = openpyxl.load_workbook(path).active["B"][1:]
    assert [(c.value, c.data_type, c.hyperlink) for c in notes] == [(t, "s", None) for t in TEXTS]


def test_it_has_the_summary_the_reaches_a_legend_and_the_limits(path):
    book = openpyxl.load_workbook(path)
    summary = {row[0]: row[1:] for row in book["Summary"].values if row[0]}
    assert next(iter(summary)) == "Trial adit"
    assert {"1 row could not be graded", "Limits of use"} <= set(summary)
    planned, expected, low, high, _ = summary["strong"]
    assert planned == 250 and low <= expected <= high
    assert list(book["Reaches"].values)[2][:3] == ("100 m – 350 m", 250, "strong")
    assert {"strong", "plan_for", "p_none"} <= {row[0] for row in book["Legend"].values}


def test_it_can_be_graded_again(predict, path, capfd):
    assert predict(path) == 1
    assert "Graded 2 of 3 rows" in capfd.readouterr().err


def test_a_hidden_row_of_the_log_is_named_first(predict, write, tmp_path, capfd):
    book = openpyxl.Workbook()
    for row in [("From", "To", "Grade"), (0, 10, "none"), (10, 20, "strong")]:
        book.active.append(row)
    book.active.row_dimensions[3].hidden = True
    book.save(tmp_path / "log.xlsx")
    predict(write(TABLE), "--observed", tmp_path / "log.xlsx", "--output", tmp_path / "out.xlsx")
    assert capfd.readouterr().err.startswith("Hidden in log.xlsx")
    summary = [row[0] for row in openpyxl.load_workbook(tmp_path / "out.xlsx")["Summary"].values]
    assert summary[1].startswith("SIMULATED") and summary[2].startswith("Hidden in log.xlsx")
