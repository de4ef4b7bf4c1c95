"""A section's table as CSV, LaTeX and Word. A user's text stays text in each."""

import re
import unicodedata
from io import BytesIO

import docx
from docx.document import Document
from docx.enum.section import WD_ORIENT
from docx.shared import Pt

from experiments.report.section import Section
from rockburst.tables.writers import write_csv
from rockburst.task.text import printable

LATEX = {
    **{mark: f"\\{mark}" for mark in "&%$#_{}"},
    **{mark: f"{{{mark}}}" for mark in "[]*"},  # At the start of a row, they would belong to `\\`.
    **{mark: f"${mark}$" for mark in "<>|"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "×": r"$\times$",
    "−": "$-$",
    "✓": r"$\surd$",
    "≤": r"$\leq$",
    "≥": r"$\geq$",
    "λ": r"$\lambda$",
    **{
        letter: f"$\\{unicodedata.name(letter).split()[-1].lower()}$"
        for letter in "αβγδεζηθικμνξπρστυφχψω"
    },
    **{letter: f"$\\{unicodedata.name(letter).split()[-1].title()}$" for letter in "ΓΔΘΞΠΣΦΨΩ"},
}
LINE = 80
"""About how many characters fit across a page in LaTeX's footnote size."""
PAGE = 40
"""A LaTeX table with more rows is continued in another."""


def as_csv(section: Section) -> bytes:
    """Write a section's table as CSV, with every row and every digit."""
    table, content = section.table if section.data is None else section.data, BytesIO()
    assert table is not None
    table = table.infer_objects()
    mixed = table.select_dtypes(object, exclude="str").columns
    write_csv(table.astype(dict.fromkeys(mixed, "str")), content)
    return content.getvalue()


def as_latex(section: Section) -> bytes:
    """Write a section's table as LaTeX, in as many floats as it has pages."""
    header, *rows = section.cells()
    columns = list(zip(header, *rows, strict=True))
    numeric = (all(re.fullmatch(r"[-\d.,%]*", cell) for cell in column[1:]) for column in columns)
    alignment = "".join("r" if each else "l" for each in numeric)
    wide = sum(max(map(len, column)) + 2 for column in columns) > LINE
    lines = [r"% Needs \usepackage{booktabs}"]
    if wide:
        lines.append(r"% Needs \usepackage{graphicx}")
    for start in range(0, max(len(rows), 1), PAGE):
        caption = f"{section.title} (continued)" if start else section.title
        tabular = [
            f"\\begin{{tabular}}{{{alignment}}}",
            *(r"\toprule", _latex_row(header), r"\midrule"),
            *map(_latex_row, rows[start : start + PAGE]),
            *(r"\bottomrule", r"\end{tabular}%"),
        ]
        if wide:
            tabular = [r"\resizebox{\linewidth}{!}{%", *tabular, "}"]
        lines += [r"\begin{table}[htbp]", r"\centering\footnotesize"]
        lines += [f"\\caption{{{latex(caption)}}}", *tabular, r"\end{table}"]
    return "\n".join([*lines, ""]).encode()


def _latex_row(cells: list[str]) -> str:
    """Write these cells as one row of a LaTeX table, with their text escaped."""
    return " & ".join(map(latex, cells)) + r" \\"


def latex(text: str) -> str:
    """Escape all that LaTeX would act on, and write Greek letters as mathematics."""
    escaped = printable(text).translate(str.maketrans(LATEX))
    return re.sub(r"(?<![\w.-])-(?=\d)", "$-$", escaped).replace("--", "-{}-")


def as_word(section: Section) -> bytes:
    """Write a section's title, table and text as a Word document."""
    document, cells = docx.Document(), section.cells()
    if len(cells[0]) > 7:
        page = document.sections[0]
        page.orientation = WD_ORIENT.LANDSCAPE
        page.page_width, page.page_height = page.page_height, page.page_width
    document.styles["Normal"].font.size = Pt(9)
    document.add_paragraph(printable(section.title), "Caption")
    table = document.add_table(0, len(cells[0]), "Light List")
    for row in cells:
        for cell, text in zip(table.add_row().cells, row, strict=True):
            cell.text = printable(text)
    document.add_paragraph(printable(section.text))
    return _saved(document)


def text_as_word(parts: dict[str, list[str]]) -> bytes:
    """Write a Word document with these headings, each over its paragraphs."""
    document = docx.Document()
    for heading, paragraphs in parts.items():
        document.add_heading(heading)
        for paragraph in paragraphs:
            document.add_paragraph(printable(paragraph))
    return _saved(document)


def _saved(document: Document) -> bytes:
    """Give the bytes of a Word document, with its author and comments properties blank."""
    document.core_properties.author = document.core_properties.comments = ""
    content = BytesIO()
    document.save(content)
    return content.getvalue()
