"""Writes the same sheet in each format. A cell is a value, or a dict with its formatting."""

import struct
import zipfile
from xml.sax.saxutils import escape

import pytest
import xlsxwriter
import xlwt

ODF = "urn:oasis:names:tc:opendocument:xmlns"
LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def described(cell):
    return cell if isinstance(cell, dict) else {"value": cell}


def cells_of(rows):
    return [(r, c, described(cell)) for r, row in rows.items() for c, cell in row.items()]


def write_xlsx(path, rows, hidden):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        for row, column, cell in cells_of(rows):
            style = {"num_format": cell.get("format", 0), "font_strikeout": "struck" in cell}
            if "mark" in cell:
                raised = book.add_format({"font_script": 1})
                sheet.write_rich_string(row, column, cell["value"], raised, cell["mark"])
            else:
                sheet.write(row, column, cell["value"], book.add_format(style))
        for row in hidden:
            sheet.set_row(row, options={"hidden": True})


def write_xls(path, rows, hidden):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Sheet")
    for row, column, cell in cells_of(rows):
        if "mark" in cell:
            raised = xlwt.easyfont("escapement superscript")
            sheet.write_rich_text(row, column, [cell["value"], (cell["mark"], raised)])
        else:
            font = "font: struck_out on" if "struck" in cell else ""
            sheet.write(row, column, cell["value"], xlwt.easyxf(font, cell.get("format")))
    for row in hidden:
        sheet.row(row).hidden = True
    book.save(path)


def ods_cell(cell):
    value, style = cell["value"], ' table:style-name="struck"' if "struck" in cell else ""
    if isinstance(value, str):
        mark = (
            f'<text:span text:style-name="raised">{cell["mark"]}</text:span>'
            if "mark" in cell
            else ""
        )
        typed, text = 'office:value-type="string"', escape(value) + mark
    else:
        kind = "percentage" if "%" in cell.get("format", "") else "float"
        typed, text = f'office:value-type="{kind}" office:value="{value}"', cell.get("shown", value)
    return f"<table:table-cell{style} {typed}><text:p>{text}</text:p></table:table-cell>"


def write_ods(path, rows, hidden):
    body, next_row = "", 0
    for row, cells in rows.items():
        if row > next_row:
            repeated = f'table:number-rows-repeated="{row - next_row}"'
            body += f"<table:table-row {repeated}><table:table-cell/></table:table-row>"
        body += (
            '<table:table-row table:visibility="collapse">'
            if row in hidden
            else "<table:table-row>"
        )
        next_row, next_column = row + 1, 0
        for column, cell in cells.items():
            if column > next_column:
                body += (
                    f'<table:table-cell table:number-columns-repeated="{column - next_column}"/>'
                )
            body, next_column = body + ods_cell(described(cell)), column + 1
        body += "</table:table-row>"
    spaces = " ".join(f'xmlns:{n}="{ODF}:{n}:1.0"' for n in ("office", "style", "table", "text"))
    styles = "".join(
        f'<style:style style:name="{name}"><style:text-properties style:{setting}/></style:style>'
        for name, setting in [
            ("struck", 'text-line-through-style="solid"'),
            ("raised", 'text-position="33% 58%"'),
        ]
    )
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:automatic-styles>{styles}"
            "</office:automatic-styles><office:body><office:spreadsheet>"
            f'<table:table table:name="Sheet">{body}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )


def record(kind, content=b""):
    def number(value):
        return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + number(value >> 7)

    return number(kind) + number(len(content)) + content


def wide_text(text):
    return struct.pack("<I", len(text)) + text.encode("utf-16-le")


def write_xlsb(path, rows, hidden):
    sheet = record(129) + record(148, bytes(16)) + record(145)
    for row, cells in rows.items():
        sheet += record(0, struct.pack("<I7xB5x", row, 0x10 if row in hidden else 0))
        for column, value in cells.items():
            start = struct.pack("<II", column, 0)
            if isinstance(value, str):
                sheet += record(6, start + wide_text(value))
            else:
                sheet += record(5, start + struct.pack("<d", value))
    listing = record(156, struct.pack("<II", 0, 1) + wide_text("rId1") + wide_text("Sheet"))

    def link(kind, target):
        entry = f'<Relationship Id="rId1" Type="{LINKS}/{kind}" Target="{target}"/>'
        return f"<Relationships>{entry}</Relationships>"

    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("_rels/.rels", link("officeDocument", "xl/workbook.bin"))
        archive.writestr("xl/_rels/workbook.bin.rels", link("worksheet", "worksheets/sheet1.bin"))
        book = record(131) + record(143) + listing + record(144) + record(157, bytes(26))
        archive.writestr("xl/workbook.bin", book + record(132))
        archive.writestr("xl/worksheets/sheet1.bin", sheet + record(146) + record(130))


@pytest.fixture
def saved(tmp_path):
    """Saves rows in a format. `far` has more cells, by row and column counted from 0."""
    writers = {"xlsx": write_xlsx, "xls": write_xls, "ods": write_ods, "xlsb": write_xlsb}

    def saved(kind, rows, hidden=(), far=None):
        numbered = {number: dict(enumerate(row)) for number, row in enumerate(rows)} | (far or {})
        writers[kind](path := tmp_path / f"book.{kind}", numbered, hidden)
        return path

    return saved
