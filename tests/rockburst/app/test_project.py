"""A project's workbook through the command and the web page, with a real model."""

import html
import io
import re

import openpyxl
import pandas as pd
import pytest

from rockburst.app.cli import main
from rockburst.app.web.champion import Champion
from rockburst.app.web.routes import create_app

FILES = {
    "profile.csv": "From,To,Cover from,Cover to,Rock unit\n0,2000,50,1800,Gneiss\n"
    "2000,2100,1800,1800,Fault\n",
    "lab.csv": "Rock unit,UCS,Wet\nGneiss,120,4\nGneiss,140,5\n",
    "stress.csv": "Depth,σ1,σ3\n300,12,7\n900,30,20\n",
}


@pytest.fixture
def paths(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text, "utf-8")
    return [tmp_path / name for name in FILES]


@pytest.fixture(scope="module")
def post(champion):
    client = create_app(Champion(champion), []).test_client()

    def post(files, **fields):
        uploads = [(io.BytesIO(text.encode()), name) for name, text in files.items()]
        return client.post("/report", data={"file": uploads, **fields})

    return post


def test_three_files_are_graded_with_a_split_at_each_change_of_plan(predict, paths, tmp_path):
    answer, joined = tmp_path / "answer.csv", tmp_path / "joined.csv"
    assert (
        predict(*paths, "--rock-unit", "Fault=light", "--output", answer, "--joined", joined) == 0
    )
    rows = pd.read_csv(answer)
    rock, fault = rows[:-1], rows.iloc[-1]
    assert len(rock) > 2
    assert rock["plan_for"].is_unique
    assert rock["length"].sum() == 2000
    assert (fault["plan_for"], "by judgement" in fault["flags"]) == ("light", True)
    assert predict(joined, "--output", tmp_path / "again.csv") == 0
    assert pd.read_csv(tmp_path / "again.csv")["plan_for"].equals(rows["plan_for"])


def test_the_joined_table_never_overwrites_an_input(predict, paths, capsys):
    assert predict(*paths, "--joined", paths[1]) == 2
    assert "would overwrite" in capsys.readouterr().err


def test_the_template_is_written_once_and_takes_a_log_on_a_sheet(predict, tmp_path, capsys):
    path = tmp_path / "project.xlsx"
    assert [main(["template", str(path)]) for _attempt in range(2)] == [0, 2]
    book = openpyxl.load_workbook(path)
    book.create_sheet("Log").append(["Tube", "Date", "From", "To", "Grade"])
    book["Log"].append(["Left", "2026-03-01", "K0+000", "K0+100", "none"])
    book.save(path)
    assert predict(path, "--observed", path) == 2
    assert "--observed-sheet Log" in capsys.readouterr().err
    answer = tmp_path / "answer.csv"
    assert predict(path, "--observed", path, "--observed-sheet", "Log", "--output", answer) == 0
    ahead = pd.read_csv(answer).groupby("drive")["length_ahead"].sum()
    assert ahead.to_dict() == {"Left": 6800, "Right": 6900}


def test_the_web_page_asks_about_a_unit_and_then_draws_the_stresses(post):
    question = post(FILES)
    assert question.status_code == 422
    assert 'name="file.rock-unit" value="Fault=none"' in question.text
    page = post(FILES, **{"file.rock-unit": "Fault=none"}).text
    figures = re.search(r'id="stress-lines".*?</section>', page, re.DOTALL)[0]
    assert (figures.count("<figure"), figures.count("<circle")) == (2, 4)
    assert "σ1 = 3 + 0.03 z" in figures
    assert "far beyond the measurements" in figures


def test_the_web_page_asks_whether_stresses_are_induced(post):
    table = {"model.csv": "S1,S3,UCS\n128,-2,190\n"}
    assert 'name="file.stresses" value="induced"' in post(table).text
    assert post(table, **{"file.stresses": "induced"}).status_code == 200


def test_the_web_page_refuses_in_its_own_words(post):
    table = "From,To,σθ,UCS\n0,100,60,130\n"
    two_tables = post({"a.csv": table, "b.csv": table})
    no_grades = post({"a.csv": table}, observed=(io.BytesIO(b"From,To,RQD\n0,10,85\n"), "log.csv"))
    for answer, words in [(two_tables, "whole table"), (no_grades, "no column for grade")]:
        text = html.unescape(answer.text)
        assert (words in text, "--" in text, "<input" in text) == (True, False, False)
