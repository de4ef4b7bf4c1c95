"""The engineer's tutorial runs as its page gives it, with a champion of simulated cases."""

import re
import shlex
from pathlib import Path

import pytest

from experiments.config.grid import read_grid
from rockburst.app.cli import main

PAGE = (Path(__file__).parents[1] / "docs" / "tutorial-engineer.md").read_text("utf-8")
RATES = {"none": 600, "light": 1100, "moderate": 2100, "strong": 3900}


@pytest.fixture
def answers(champion, tmp_path, monkeypatch, capsys):
    """What each `rockburst` command of the page prints, once the page's files have been saved."""
    monkeypatch.chdir(tmp_path)
    for name, text in re.findall(r'```csv title="(.+?)"\n(.*?)```', PAGE, re.DOTALL):
        Path(name).write_text(text, "utf-8")
    printed = []
    for command in re.findall(r"^rockburst (.+)", PAGE, re.MULTILINE):
        assert main([*shlex.split(command), "--model", champion]) == 0
        printed.append(capsys.readouterr().out)
    return printed


def planned_metres(text):
    rows = re.findall(rf"^({'|'.join(RATES)}) +([\d,]+) m ", text, re.MULTILINE)
    return {grade: int(metres.replace(",", "")) for grade, metres in rows}


def planned_cost(text):
    return int(re.search(r"Cost \(USD\) +([\d,]+)", text)[1].replace(",", ""))


def test_its_sweep_has_the_six_models_that_the_page_speaks_of():
    (arguments,) = re.findall(r"^python -m experiments\.run -m (.+)", PAGE, re.MULTILINE)
    assert len(read_grid([*shlex.split(arguments), "data=simulated"]).points) == 6


def test_it_leads_to_priced_metres_which_the_log_revises(answers):
    graded, priced, logged, _ = answers
    assert "Columns not used: none" in graded and sum(planned_metres(graded).values()) == 1000
    for text in (priced, logged, PAGE):
        metres = planned_metres(text)
        assert planned_cost(text) == sum(metres[grade] * rate for grade, rate in RATES.items())
    assert planned_metres(logged) == {"strong": 600, "moderate": 0, "light": 0, "none": 0}
    assert f"at a cost of {planned_cost(logged):,}" in PAGE
    assert f"{planned_cost(logged):,}" in Path("tunnel.html").read_text("utf-8")
