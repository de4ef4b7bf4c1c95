import shutil
import subprocess
from io import BytesIO

import docx
import pandas as pd
import pytest

from experiments.report.documents import as_csv, as_latex, as_word
from experiments.report.section import Section

NAMES = ["=1+1", r"\input{x} 50% & $a_b^c$ #~", "[σθ/σc] ×2 <b>", "*a--b|", "two\nlines"]


def section(copies=1):
    table = pd.DataFrame(
        {"na_me": NAMES * copies, "value": -0.12345, "mixed": [1, "a", None, 2.5, True] * copies}
    )
    return Section(f"Title: {NAMES[1]}", "Text.", table=table)


def test_csv_keeps_every_digit_and_holds_no_formula():
    table = pd.read_csv(BytesIO(as_csv(section())))
    assert table["na_me"].tolist() == ["'=1+1", *NAMES[1:]]
    assert set(table["value"]) == {-0.12345}


def test_word_holds_the_cells_of_the_page():
    (table,) = docx.Document(BytesIO(as_word(section()))).tables
    cells = [[cell.text for cell in row.cells] for row in table.rows]
    assert cells[:5] == section().cells()[:5] and cells[1][1] == "-0.123"


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not on PATH")
def test_latex_compiles_and_fits_the_page_whatever_the_cells_hold(tmp_path):
    wide = Section("Wide", "", table=pd.concat([section().table] * 5, axis=1))
    tables = b"".join(map(as_latex, (section(), section(copies=20), wide)))
    start = rb"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
    (tmp_path / "all.tex").write_bytes(b"\n".join([start, tables, rb"\end{document}"]))
    command = ["pdflatex", "-interaction=nonstopmode", "all.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stdout
    assert b"Overfull" not in done.stdout and b"too large" not in done.stdout
