import csv
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from rockburst.app.cli import main

FORMULA = '=HYPERLINK("x")'
MIXED = """id,note,σθ,σc,σt,Wet,grade
007,"=HYPERLINK(""x"")",62,130,7.5,4.8,light
008,<b id=bold>wet</b>,62,0,7.5,4.8,
"""
GRADES = ["none", "light", "moderate", "strong"]


@pytest.fixture
def graded(predict, capfd):
    """The rows that the command prints as JSON, and what it says beside them."""

    def run(*arguments):
        predict(*arguments, "--format", "json")
        out, err = capfd.readouterr()
        return json.loads(out), err

    return run


def test_the_answer_starts_with_the_columns_used_and_not_used(predict, examples, capfd):
    assert predict(examples / "tunnel.csv") == 0
    out, err = capfd.readouterr()
    used, unused = out.splitlines()[:2]
    assert used.startswith("Columns used:") and "'UCS (MPa)'" in used and "Rock" not in used
    assert unused == "Columns not used: 'Rock'."
    assert "σθ derived from σ1 and σ3" in out and "90% interval" in out
    assert "no data for 80 m: K13+220 – K13+300" in out
    assert "Graded 13 of 13 rows" in err and "SIMULATED" in err


def test_each_row_keeps_its_columns_and_a_bad_one_has_no_grade(predict, write, tmp_path, capfd):
    assert predict(write(MIXED), "--output", tmp_path / "out.json") == 1
    good, bad = json.loads((tmp_path / "out.json").read_bytes())
    assert (good["id"], good["note"], good["input_grade"]) == ("007", FORMULA, "light")
    assert good["plan_for"] and bad["plan_for"] is bad["p_strong"] is None
    err = capfd.readouterr().err
    assert "row 3, sigma_c ('σc'): 0 is not above zero" in err and "Rows are counted" in err


def test_a_stretch_has_its_length(graded, examples):
    rows, _ = graded(examples / "tunnel.csv")
    assert [row["length"] for row in rows[3:6]] == [150, 100, 100]
    assert rows[5]["used_sigma_theta"] == 3 * 32 - 17


def test_a_lower_risk_raises_the_plan_and_says_that_it_was_not_scored(graded, examples):
    usual, record = graded(examples / "tunnel.csv")
    wary, caveat = graded(examples / "tunnel.csv", "--risk", 0.02)
    pairs = list(zip(usual, wary, strict=True))
    steps = [GRADES.index(b["plan_for"]) - GRADES.index(a["plan_for"]) for a, b in pairs]
    assert min(steps) == 0 < max(steps) and all(a["p_strong"] == b["p_strong"] for a, b in pairs)
    assert "covered the truth" in record and "two grades too high" in record
    assert "not the 0.2 that was scored" in caveat and "was scored" not in record


def test_a_clients_criteria_are_shown_beside_the_others(graded, write):
    criteria = write("client: {feature: stress_ratio, cuts: [0.1, 0.2, 0.4]}", "client.yaml")
    (row,), _ = graded(write("σθ,σc\n45,100"), "--criteria", criteria)
    assert (row["client"], row["russenes"]) == ("strong", "moderate")


def test_text_never_becomes_a_formula(predict, write, tmp_path):
    predict(write(MIXED), "--output", tmp_path / "out.csv")
    first, _ = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert first["note"] == "'" + FORMULA


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--output", "table.csv"], "overwrite the input"),
        (["--observed", "kept.csv", "--output", "kept.csv"], "overwrite the input"),
        (["--output", "out.pdf"], "must end in"),
        (["--output", "a/b.csv"], "not exist"),
        (["--output", "kept.csv"], "read-only"),
        (["--risk", "20"], "above 0 and below 1"),
        (["--grades", "1-4"], "Add --observed"),
    ],
)
def test_options_that_would_harm_or_do_nothing_are_refused(
    predict, write, capfd, monkeypatch, options, message
):
    path, kept = write(MIXED), write("kept", "kept.csv")
    kept.chmod(0o444)
    monkeypatch.chdir(path.parent)
    assert predict(path, *options) == 2
    assert message in capfd.readouterr().err
    assert (path.read_text("utf-8"), kept.read_text("utf-8")) == (MIXED, "kept")


@pytest.mark.parametrize("name", ["out.csv", "out.json", "out.xlsx", "out.html"])
def test_a_disk_that_fills_up_leaves_the_earlier_file(
    predict, examples, write, capsys, monkeypatch, name
):
    resource = pytest.importorskip("resource")
    monkeypatch.setattr(sys, "dont_write_bytecode", True)  # or the limit would cut that short too
    earlier, limits = write("earlier", name), resource.getrlimit(resource.RLIMIT_FSIZE)
    predict(examples / "tunnel.csv", "--format", "csv")  # The model's code is unpacked by now.
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        status = predict(examples / "tunnel.csv", "--output", earlier)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert status == 2 and f"{name} cannot be written" in capsys.readouterr().err
    assert list(earlier.parent.iterdir()) == [earlier] and earlier.read_bytes() == b"earlier"


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no device that is always full")
def test_a_full_standard_output_is_an_error_in_one_line(champion, examples):
    program = "import sys; from rockburst.app.cli import main; sys.exit(main())"
    command = [sys.executable, "-c", program, "predict", examples / "tunnel.csv"]
    with Path("/dev/full").open("wb") as full:
        done = subprocess.run([*command, "--model", champion], stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 2
    assert done.stderr.decode().strip() == (
        f"Error: The output cannot be written: {os.strerror(28)}."
    )


def test_help_loads_no_library():
    program = "import sys, rockburst.app.cli as c; c.parser(); sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


def test_the_demo_model_is_never_picked_by_itself(champion, examples, monkeypatch, capfd):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{Path(champion).parent / 'mlflow.db'}")
    assert main(["predict", str(examples / "tunnel.csv")]) == 2
    assert "--model models:/rockburst-demo@champion" in capfd.readouterr().err


def test_another_task_has_every_form_of_answer(predict, two_grades, write, tmp_path, capfd):
    path = write("shift,trend,seam,outcome\nday,-9,A,calm\nnight,9,B,\nlate,0,C,\n")
    assert predict(path, "--model", two_grades, "--observed", path) == 0
    assert "C, B: calm, bump" in capfd.readouterr().out
    for name in ("out.xlsx", "out.html"):
        assert predict(path, "--model", two_grades, "--output", tmp_path / name) == 0
    page = (tmp_path / "out.html").read_text("utf-8")
    assert "If trend falls to" in page and "shifts.csv" in page and "σ" not in page


@pytest.mark.parametrize(
    "text",
    [
        "chainage,σθ,σc,grade\nK1+000,60,120,light",
        "chainage,σθ,σc,grade\n0-100,?!,120,light",
        "chainage,σθ,σc,grade\n0-100,60,120,\n,70,120,",
        "chainage,σθ,σc,grade\n5,60,120,\n5,70,120,none",
        "chainage,σθ,σc,grade\nportal,60,120,\nshaft,70,120,strong",
    ],
)
def test_a_table_with_little_to_show_still_has_every_answer(predict, write, tmp_path, text):
    path = write(text)
    for output in ([], ["--output", tmp_path / "out.xlsx"], ["--output", tmp_path / "out.html"]):
        assert predict(path, "--observed", path, *output) == int("?!" in text)
    assert not re.search(r"\bnan\b", (tmp_path / "out.html").read_text("utf-8"))
