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

LATEX = {
    **{mark: f"\\{mark}" for mark in "&%$#{}"},
    **{mark: f"{{{mark}}}" for mark in "[]*"},  # At the start of a row, they would belong to `\\`.
    **{mark: f"${mark}$" for mark in "<>|"},
    **{mark: f"{mark}\\allowbreak{{}}" for mark in "/+"},
    "_": r"\_\allowbreak{}",
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "×": r"$\times$",
    "−": "$-$",
    "≤": r"$\leq$",
    "≥": r"$\geq$",
    "λ": r"$\lambda$",
    **{
        letter: f"$\\{unicodedata.name(letter).split()[-1].lower()}$"
        for letter in "αβγδεζηθικμνξπρστυφχψω"
    },
    **{letter: f"$\\{unicodedata.name(letter).split()[-1].title()}$" for letter in "ΓΔΘΞΠΣΦΨΩ"},
}
LINE = 78
"""About how many characters fit across a page in LaTeX's footnote size."""
PAGE = 35
"""A table with more rows may run over pages."""


def as_csv(section: Section) -> bytes:
    assert section.table is not None
    table, content = section.table.infer_objects(), BytesIO()
    mixed = table.select_dtypes(object, exclude="str").columns
    write_csv(table.astype(dict.fromkeys(mixed, "str")), content)
    return content.getvalue()


def as_latex(section: Section) -> bytes:
    cells = section.cells()
    header, *rows = (" & ".join(map(latex, row)) + r" \\" for row in cells)
    caption = f"\\caption{{{latex(section.title)}}}"
    head, columns = [r"\toprule", header, r"\midrule"], _columns(cells)
    size = r"\footnotesize\setlength{\tabcolsep}{3pt}"
    if len(rows) > PAGE:
        lines = [r"% Needs \usepackage{booktabs,longtable}.", "{" + size]
        lines += [f"\\begin{{longtable}}{{{columns}}}", caption + r" \\", *head, r"\endfirsthead"]
        lines += [*head, r"\endhead", *rows, r"\bottomrule", r"\end{longtable}}"]
    else:
        lines = [r"% Needs \usepackage{booktabs}.", r"\begin{table}[htbp]", r"\centering", caption]
        lines += [size, f"\\begin{{tabular}}{{{columns}}}", *head, *rows]
        lines += [r"\bottomrule", r"\end{tabular}", r"\end{table}"]
    return "\n".join([*lines, ""]).encode()


def latex(text: str) -> str:
    """The text with all that LaTeX would act on escaped, and Greek letters as mathematics."""
    escaped = _printable(text).translate(str.maketrans(LATEX))
    return re.sub(r"(?<![\w.-])-(?=\d)", "$-$", escaped).replace("--", "-{}-")


def _columns(cells: list[list[str]]) -> str:
    """Natural widths if they fit the page. Else shares of it, in which long cells wrap."""
    columns = list(zip(*cells, strict=True))
    if sum(max(map(len, column)) + 1 for column in columns) <= LINE:
        numeric = (all(re.fullmatch(r"[-\d.,]*", cell) for cell in c[1:]) for c in columns)
        return "".join("r" if each else "l" for each in numeric)
    longest = [max(len(w) for cell in c for w in re.split(r"[ /+_]", cell)) + 1 for c in columns]
    shares = (width / sum(longest) for width in longest)
    return "".join(f"p{{\\dimexpr{share:.3f}\\linewidth-2\\tabcolsep}}" for share in shares)


def as_word(section: Section) -> bytes:
    document, cells = docx.Document(), section.cells()
    if len(cells[0]) > 7:
        page = document.sections[0]
        page.orientation = WD_ORIENT.LANDSCAPE
        page.page_width, page.page_height = page.page_height, page.page_width
    document.styles["Normal"].font.size = Pt(9)
    document.add_paragraph(_printable(section.title), "Caption")
    table = document.add_table(0, len(cells[0]), "Light List")
    for row in cells:
        for cell, text in zip(table.add_row().cells, row, strict=True):
            cell.text = _printable(text)
    document.add_paragraph(_printable(section.text))
    return _saved(document)


def text_as_word(parts: dict[str, list[str]]) -> bytes:
    """A document with these headings, each over its paragraphs."""
    document = docx.Document()
    for heading, paragraphs in parts.items():
        document.add_heading(heading)
        for paragraph in paragraphs:
            document.add_paragraph(_printable(paragraph))
    return _saved(document)


def _saved(document: Document) -> bytes:
    document.core_properties.author = document.core_properties.comments = ""
    document.save(content := BytesIO())
    return content.getvalue()


def _printable(text: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f]", " ", text)
