"""A file that is over a limit is refused before its cells are loaded."""

import zipfile

import pytest

from rockburst.tables.formats import text, workbook
from rockburst.tables.limits import PAGE_LIMITS, Limits, TooLarge

HEADER, ROW = ["σθ", "σc"], [60, 130]


@pytest.fixture
def nothing_is_loaded(monkeypatch):
    def fail(*arguments):
        pytest.fail("The cells were loaded.")

    monkeypatch.setattr(workbook._Workbook, "_values", fail)
    monkeypatch.setattr(text, "grid_of", fail)


def with_rows(path, rows):
    """Replace the rows of an .xlsx file with this XML."""
    changed = path.with_name("changed.xlsx")
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(changed, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"</sheetData>", rows + b"</sheetData>"))
    return changed


@pytest.mark.parametrize("kind", ["xlsx", "xls", "ods", "xlsb"])
@pytest.mark.parametrize(
    ("rows", "limits", "message"),
    [
        ([HEADER, *[ROW] * 70], Limits(rows=10), "10 rows"),
        ([HEADER, ROW * 10], Limits(columns=10), "10 columns"),
        ([HEADER * 5, *[ROW * 5] * 60], Limits(cells=500), "500 cells"),
    ],
    ids=["rows", "columns", "cells"],
)
def test_each_limit_holds_for_each_format(
    read, saved, nothing_is_loaded, kind, rows, limits, message
):
    with pytest.raises(TooLarge, match=f"more than {message}"):
        read(saved(kind, rows), limits=limits)


@pytest.mark.parametrize("kind", ["xls", "ods", "xlsb"])
def test_a_far_cell_is_not_loaded_with_all_the_empty_ones_before_it(read, saved, kind):
    with pytest.raises(TooLarge, match="far from all the others"):
        read(saved(kind, [HEADER, ROW], far={65_000: {250: "checked"}}))


def test_a_small_file_that_unpacks_to_a_huge_one_is_refused(read, saved, nothing_is_loaded):
    path = with_rows(
        saved("xlsx", [HEADER]), (b"<row>" + b"<c><v>1</v></c>" * 900 + b"</row>") * 900
    )
    with pytest.raises(TooLarge, match="200 times its size"):
        read(path)


@pytest.mark.parametrize(
    "rows",
    [
        b"<row>" + b"<c/>" * 5000 + b"<c><v>1</v></c></row>",
        b"<row><c><v>1</v></c></row>" * 11_000,
        b"<row>" + b"<c><v>1</v></c>" * 200_000 + b"</row>",
    ],
    ids=["after empty cells", "many rows", "one long row"],
)
def test_cells_with_no_reference_are_counted_too(read, saved, nothing_is_loaded, rows):
    with pytest.raises(TooLarge):
        read(with_rows(saved("xlsx", [HEADER]), rows), limits=PAGE_LIMITS)


@pytest.mark.parametrize(
    "body", ["60," * 100_000, ("1," * 500 + "\n") * 2100], ids=["wide", "cells"]
)
def test_a_text_file_is_counted_before_it_is_parsed(read, nothing_is_loaded, body):
    with pytest.raises(TooLarge):
        read(f"σθ,σc\n{body}", limits=PAGE_LIMITS)


def test_a_page_takes_its_limit_of_rows_and_no_more(read):
    assert len(read("σθ,σc\n" + "60,130\n" * 10_000, limits=PAGE_LIMITS).cells) == 10_000
    with pytest.raises(TooLarge, match="10,000 rows"):
        read("σθ,σc\n" + "60,130\n" * 10_100, limits=PAGE_LIMITS)
