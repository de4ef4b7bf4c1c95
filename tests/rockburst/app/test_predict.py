import csv
import json
from pathlib import Path

import openpyxl
import pytest

from rockburst.app.cli import main

EXAMPLE = Path(__file__).parents[3] / "examples" / "tunnel.csv"
FORMULA = '=HYPERLINK("x")'
MIXED = """id,note,σθ,σc,σt,Wet,grade
007,"=HYPERLINK(""x"")",62,130,7.5,4.8,light
008,<b id=bold>wet</b>,62,0,7.5,4.8,
"""


@pytest.fixture
def predict(champion):
    return lambda *arguments: main(["predict", *map(str, arguments), "--model", champion])


def test_the_example_is_graded_and_says_what_was_derived(predict, capfd):
    assert predict(EXAMPLE) == 0
    out, err = capfd.readouterr()
    assert "K12+700" in out and "sigma_theta derived from sigma_1 and sigma_3" in out
    assert "Graded 13 of 13 rows" in err and "SIMULATED" in err


def test_each_row_keeps_its_columns_and_a_bad_one_has_no_grade(predict, write, tmp_path, capfd):
    assert predict(write(MIXED), "--output", tmp_path / "out.json") == 1
    good, bad = json.loads((tmp_path / "out.json").read_bytes())
    assert (good["id"], good["note"], good["input_grade"]) == ("007", FORMULA, "light")
    assert good["plan_for"] and bad["plan_for"] is bad["p_strong"] is None
    assert "row 3, sigma_c ('σc'): 0 is not above zero" in capfd.readouterr().err


def test_text_never_becomes_a_formula(predict, write, tmp_path):
    for name in ("out.csv", "out.xlsx"):
        predict(write(MIXED), "--output", tmp_path / name)
    first, _ = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert first["note"] == "'" + FORMULA
    cells = openpyxl.load_workbook(tmp_path / "out.xlsx").active[2]
    assert [(cell.value, cell.data_type) for cell in cells[:3]] == [
        ("007", "s"),
        (FORMULA, "s"),
        (62, "n"),
    ]


@pytest.mark.parametrize(
    ("output", "message"),
    [("table.csv", "overwrite the input"), ("out.pdf", "must end in"), ("a/b.csv", "not exist")],
)
def test_an_output_that_would_harm_or_fail_is_refused(predict, write, capfd, output, message):
    path = write(MIXED)
    assert predict(path, "--output", path.parent / output) == 2
    assert message in capfd.readouterr().err
    assert path.read_text("utf-8") == MIXED


def test_the_demo_model_is_never_picked_by_itself(champion, monkeypatch, capfd):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{Path(champion).parent / 'mlflow.db'}")
    assert main(["predict", str(EXAMPLE)]) == 2
    assert "--model models:/rockburst-demo@champion" in capfd.readouterr().err


def test_the_page_explains_the_stretches_that_need_attention(predict, browse, tmp_path):
    predict(EXAMPLE, "--output", tmp_path / "page.html")
    page = browse(tmp_path / "page.html")
    assert page.inner_text("#axis") == "Chainage"
    assert page.locator("#plan_for rect").count() == page.locator("#rows tbody tr").count() == 13
    worst = page.locator("article").first
    assert "K12+900" in worst.inner_text() and "If σθ falls to" in worst.inner_text()
    assert worst.locator("tr.case").count() == 3
    assert "SIMULATED" in page.inner_text(".warning") and "hash" in page.inner_text("#model")


def test_on_the_page_text_stays_text(predict, browse, write, tmp_path):
    predict(write(MIXED.replace("id,note", "x,chainage")), "--output", tmp_path / "page.html")
    page = browse(tmp_path / "page.html")
    assert "<b id=bold>wet</b>" in page.inner_text("#rows") and not page.locator("#bold").count()
    assert page.inner_text("#axis").startswith("Rows in file order")
