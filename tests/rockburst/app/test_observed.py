import json

import openpyxl
import pytest

HEADER = "chainage,σθ,Strength,Wet"
NAMED = ("--column", "sigma_c=Strength")
# A site that bursts far harder than its stresses suggest.
LOG = [
    f"{50 * n}-{50 * n + 50},{30 + n},130,3,{'strong' if n > 3 else 'moderate'}" for n in range(12)
]
AHEAD = ["600-700,38,130,3", "700-900,41,130,3"]


def table(*lines):
    return "\n".join(lines)


@pytest.fixture
def graded(predict, capfd):
    def run(*arguments):
        status = predict(*arguments, *NAMED, "--format", "json")
        out, err = capfd.readouterr()
        return status, json.loads(out or "[]"), err

    return run


def test_a_harder_log_raises_the_forecast_and_says_what_changed(graded, write):
    ahead, log = write(table(HEADER, *AHEAD)), write(table(f"{HEADER},Seen", *LOG), "log.csv")
    _, plain, _ = graded(ahead)
    status, taught, said = graded(ahead, "--observed", log, "--column", "grade=Seen")
    assert status == 0
    assert all(b["p_strong"] > a["p_strong"] + 0.2 for a, b in zip(plain, taught, strict=True))
    assert "grades harder" in said and "raised the plan for 300 m and lowered it for 0 m" in said
    assert f"600 m – 900 m (300 m): plan for strong, was {plain[0]['plan_for']}" in said


def test_one_sheet_serves_as_both_and_no_row_sees_its_own_grade(graded, write):
    def run(last):
        path = write(table(f"{HEADER},grade", *LOG[:-1], LOG[-1].replace("strong", last), *AHEAD))
        return graded(path, "--observed", path)[1:]

    (rows, said), (other, _) = run("strong"), run("light")
    assert [row["observed"] for row in rows[-3:]] == ["strong", None, None]
    assert [row["p_strong"] for row in rows[:12]] == [row["p_strong"] for row in other[:12]]
    assert rows[-1]["p_strong"] > other[-1]["p_strong"]
    assert "Already driven, and not in the totals: 600 m" in said


def test_the_log_may_be_another_sheet_of_the_same_workbook(graded, tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "site.xlsx"
    for name, lines in {"Ahead": [HEADER, *AHEAD], "Log": [f"{HEADER},grade", *LOG]}.items():
        sheet = book.create_sheet(name)
        for line in lines:
            sheet.append(line.split(","))
    book.save(path)
    options = (path, "--sheet", "Ahead", "--observed", path)
    _, rows, said = graded(*options, "--observed-sheet", "Log")
    assert len(rows) == 2 and "Learned from 12 logged stretches" in said
    status, _, said = graded(*options)
    assert status == 2 and "--observed-sheet" in said


def test_a_wrong_row_of_the_log_is_listed_and_the_rest_is_learned(graded, write):
    log = write(table(f"{HEADER},grade", *LOG[:3], "150-200,33,130,3,enormous"), "log.csv")
    status, _, said = graded(write(table(HEADER, *AHEAD)), "--observed", log)
    assert status == 1 and "Learned from 3 logged" in said and "row 5, grade" in said


def test_a_column_that_neither_file_has_is_refused(graded, write):
    log = write(table(f"{HEADER},grade", *LOG), "log.csv")
    status, _, said = graded(
        write(table(HEADER, *AHEAD)), "--observed", log, "--column", "sigma_t=Pull"
    )
    assert status == 2 and "sigma_t=Pull" in said


def test_a_long_log_gets_its_own_chart_and_does_not_squeeze_the_drives(
    predict, write, browse, tmp_path
):
    ahead, log = write(table(HEADER, *AHEAD)), write(table(f"{HEADER},grade", *LOG), "log.csv")
    predict(ahead, *NAMED, "--observed", log, "--output", tmp_path / "page.html")
    page = browse(tmp_path / "page.html")
    assert float(page.locator(".plan_for .g3").first.get_attribute("x")) == pytest.approx(33.333)
    assert page.locator("#along .observed .g3").count() == 3
    assert page.locator("#log-chart .observed .g3").count() == 8
    assert page.locator("#log-chart .forecast rect").count() == 12
    assert "grades harder" in page.inner_text("#learned")
    assert page.locator("#changes tbody tr").count() == 1


def test_a_page_takes_a_log_with_more_rows_than_its_table_may_have(predict, write, tmp_path):
    rounds = "".join(f"{step / 10},{(step + 1) / 10},none\n" for step in range(10_100))
    table, log = write("From,To,σθ,σc\n0,2000,60,130"), write(f"From,To,Grade\n{rounds}", "log.csv")
    assert predict(table, "--observed", log, "--output", tmp_path / "page.html") == 0
    assert "10,100 logged stretches" in (tmp_path / "page.html").read_text("utf-8")
