import openpyxl
import pytest

from rockburst.tables.options import ReadOptions
from rockburst.tables.reader import read_table
from rockburst.task.loading import shipped_task


@pytest.fixture
def read(write):
    """Reads a text or a file, with `--column` values and the other options."""

    def read(source, *columns, task=None, **options):
        given = ReadOptions(**options)
        for column in columns:
            given = given.answered("column", column)
        path = write(source) if isinstance(source, str) else source
        return read_table(path, task or shipped_task(), given)

    return read


@pytest.fixture
def workbook(tmp_path):
    """Saves rows as a sheet. `cells` are more of them by reference, and `others` more sheets."""

    def workbook(rows, merged=(), cells=None, others=None):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        for reference in merged:
            book.active.merge_cells(reference)
        for title, content in {"Sheet": cells or {}, **(others or {})}.items():
            sheet = book[title] if title in book else book.create_sheet(title)
            for reference, value in content.items():
                sheet[reference] = value
        book.save(path := tmp_path / "book.xlsx")
        return path

    return workbook
