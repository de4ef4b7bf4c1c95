"""The researcher's tutorial runs as its page gives it, and the page tells what it finds."""

import re
import shlex
from pathlib import Path

import pandas as pd
import pytest

PAGE = (Path(__file__).parents[1] / "docs" / "tutorial-researcher.md").read_text("utf-8")


@pytest.fixture(scope="module")
def report(published, new_workspace):
    """The tutorial's report, after its files were saved and its commands run."""
    workspace = new_workspace()
    for name, text in re.findall(r'```\w+ title="(.+?)"\n(.*?)```', PAGE, re.DOTALL):
        (workspace.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (workspace.folder / name).write_text(text, "utf-8")
    for command in re.findall(r"^python -m (.+)", PAGE, re.MULTILINE):
        done = workspace.run(*shlex.split(command))
        assert done.returncode == 0, done.stderr
    return workspace.folder / "report.html"


def table(report, header):
    (found,) = pd.read_html(report, match=header, encoding="utf-8")
    return found


def test_the_page_gives_the_scores_that_its_commands_give(report):
    board = table(report, "behind the leader")
    stated = dict(re.findall(r"^\| `(.+?)` \|.*\| (0\.\d+) \|$", PAGE, re.MULTILINE))
    names, rps = (board.iloc[:, column].str.split().str[0] for column in (1, 2))
    scores = dict(zip(names, rps.astype(float), strict=True))
    assert {name: float(rps) for name, rps in stated.items()} == pytest.approx(scores, abs=0.003)


def test_the_swarm_is_judged_against_random_search_at_the_same_budget(report):
    searches = table(report, "less random").set_index("search")
    assert searches["evaluations"].to_dict() == {"swarm": 12, "random": 12}
    swarm, rps = searches.loc["swarm"], searches["held-out RPS"]
    assert swarm["less random"] == pytest.approx(rps["swarm"] - rps["random"], abs=2e-4)
    assert swarm["low"] < 0 < swarm["high"] and "does not beat random search" in PAGE
    assert "swarm is within noise of random search" in report.read_text("utf-8")


def test_the_report_has_the_papers_test_and_prints_within_the_page(report, browse):
    assert len(table(report, "mean rank")) == 5
    page = browse(report)
    assert "by the search swarm.swarm, with a budget of 12 evaluations, built" in page.inner_text(
        "body"
    )
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 680, "height": 1000})  # A4 less its margins, in CSS pixels
    widths = page.eval_on_selector_all("table, img", "all => all.map(each => each.offsetWidth)")
    assert len(widths) > 20 and max(widths) <= 680
