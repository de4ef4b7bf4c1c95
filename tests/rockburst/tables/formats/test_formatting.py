"""What the sheet shows is what is read, in each format."""

import zipfile

import numpy as np
import pytest

from rockburst.errors import UserError
from rockburst.task.questions import Question

ALL = ["xlsx", "xls", "ods", "xlsb"]
STYLED = ALL[:3]
HEADER = ["From", "To", "σθ", "σc"]
ROWS = [HEADER, [0, 100, 30, 140], [100, 200, 62, 130]]


def in_unit(value, unit):
    return {"value": value, "format": f'0.0" {unit}"', "shown": f"{value:.1f} {unit}"}


@pytest.mark.parametrize("kind", ALL)
def test_each_format_is_read(read, saved, kind):
    table = read(saved(kind, ROWS))
    assert table.measured.values[:, :2].tolist() == [[30, 140], [62, 130]]
    assert bool(table.warnings) == (kind == "xlsb")


@pytest.mark.parametrize("kind", ALL)
def test_a_hidden_row_is_named_first(read, saved, kind):
    table = read(saved(kind, ROWS, hidden=[2]))
    assert table.warnings[-1].startswith("Hidden in book")
    assert "row 3" in table.warnings[-1]
    assert table.notes()[: len(table.warnings)] == table.warnings
    assert table.assumptions.tolist() == ["", "hidden in the sheet"]


@pytest.mark.parametrize("kind", STYLED)
def test_a_struck_row_is_named_first(read, saved, kind):
    struck = [{"value": value, "struck": True} for value in (200, 700, 110, 120)]
    first = read(saved(kind, [*ROWS, struck])).notes()[0]
    assert first.startswith("Struck out in book")
    assert "row 4" in first


@pytest.mark.parametrize("kind", STYLED)
def test_a_footnote_mark_is_no_digit(read, saved, kind):
    marked = [200, 300, {"value": "62", "mark": "1"}, 130]
    table = read(saved(kind, [*ROWS, marked, ["1) estimated from the depth"]]))
    assert table.good.tolist() == [True, True, False]
    assert "footnote mark" in table.problems[2]
    assert "Left out as a footnote: row 5." in table.notes()


@pytest.mark.parametrize("kind", STYLED)
def test_a_unit_in_the_number_format_is_converted(read, saved, kind):
    row = [in_unit(1, "km"), in_unit(1.25, "km"), in_unit(10, "ksi"), in_unit(20, "ksi")]
    table = read(saved(kind, [HEADER, row]))
    assert table.spans.tolist() == [[1000, 1250]]
    assert table.measured.values[0, :2] == pytest.approx([68.948, 137.895], abs=1e-3)


def test_a_unit_in_some_cells_only_is_asked_about(read, saved):
    rows = [HEADER, [0, 1, in_unit(4.4, "ksi"), in_unit(20, "ksi")], [1, 2, 9, in_unit(19, "ksi")]]
    with pytest.raises(Question, match="Which is its unit") as asked:
        read(saved("xlsx", rows))
    assert list(asked.value.choices) == ["sigma_theta/ksi=σθ", "sigma_theta/MPa=σθ"]


@pytest.mark.parametrize("kind", STYLED)
@pytest.mark.parametrize("header", ["σθ/σc", "σθ/σc (%)"])
def test_a_percent_format_is_a_fraction(read, saved, kind, header):
    share = {"value": 0.05, "format": "0%", "shown": "5%"}
    table = read(saved(kind, [[header, "σc"], [share, 140]]))
    assert table.measured.values[0, 0] == pytest.approx(7)


def test_a_station_in_the_number_format_names_its_line(read, saved):
    rows = [
        [{"value": metres, "format": f'"{line}"0"+"000'} for metres in (1000, 1020.5)] + [60, 130]
        for line in ("ZK", "YK")
    ]
    table = read(saved("xlsx", [HEADER, *rows]))
    assert (table.drives.tolist(), table.spans.tolist()) == (["ZK", "YK"], [[1000, 1020.5]] * 2)


def test_an_xls_file_that_holds_a_zipped_theme_is_read(read, saved):
    path = saved("xls", ROWS)
    with zipfile.ZipFile(path, "a") as theme:
        theme.writestr("theme/theme1.xml", "<theme/>")
    path.write_bytes(path.read_bytes().ljust(512 * 20, b"\0"))
    assert zipfile.is_zipfile(path)
    assert read(path).good.all()


def test_an_xlsx_file_may_keep_its_parts_anywhere(read, saved, tmp_path):
    moved = tmp_path / "moved.xlsx"
    with zipfile.ZipFile(saved("xlsx", ROWS, [1])) as old, zipfile.ZipFile(moved, "w") as new:
        for name in old.namelist():
            new.writestr(name.replace("xl/", "book/"), old.read(name).replace(b"xl/", b"book/"))
    table = read(moved)
    np.testing.assert_array_equal(table.measured.values[:, 0], [30, 62])
    assert "row 2" in table.warnings[0]


def test_a_password_is_named_as_the_cause(read, saved, tmp_path):
    # Excel keeps an encrypted workbook as a stream of this name, in the container of an .xls file.
    container = saved("xls", ROWS).read_bytes()
    old, new = ("Workbook".ljust(16, "\0"), "EncryptedPackage")
    locked = container.replace(old.encode("utf-16-le"), new.encode("utf-16-le"))
    (path := tmp_path / "locked.xlsx").write_bytes(locked)
    with pytest.raises(UserError, match="protected by a password"):
        read(path)


def test_a_document_is_not_asked_for_its_encoding(read, tmp_path):
    (path := tmp_path / "report.pdf").write_bytes(b"%PDF-1.7\n\xe2\xe3")
    with pytest.raises(UserError, match="is not a table"):
        read(path)
