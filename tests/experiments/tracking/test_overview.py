"""What MLflow's UI shows after a sweep, in its API and in a browser."""

import os
import re
import shutil
import time
from urllib.request import urlopen

import pytest

from experiments.tracking.record import find_sweep
from experiments.tracking.store import model_of
from tests.conftest import SMALL

SWEEP = (*SMALL, "learner=ordinal_logit,nb", "features=m1,raw")


@pytest.fixture(scope="module")
def swept(new_workspace, tmp_path_factory):
    """A store that was renamed after its sweep, and then opened by one of our commands."""
    made = new_workspace()
    done = made.run("experiments.run", *SWEEP)
    assert done.returncode == 0, done.stderr
    workspace = new_workspace(made.folder.rename(tmp_path_factory.mktemp("renamed") / "new name"))
    with pytest.MonkeyPatch.context() as patch:
        workspace.enter(patch).output = done.stdout
        workspace.parent, record = find_sweep(workspace.store)
        workspace.runs = sorted(
            workspace.store.runs(record.runs), key=lambda r: r.data.metrics["rps"]
        )
        yield workspace


def test_runs_carry_their_rank_and_the_parent_the_best_scores(swept):
    assert [run.data.tags["rank"] for run in swept.runs] == ["1", "2", "3", "4"]
    assert {run.data.tags["ranked_in"] for run in swept.runs} == {swept.parent.info.run_name}
    assert swept.parent.data.metrics["best_rps"] == swept.runs[0].data.metrics["rps"]
    table = swept.store.client.load_table(swept.parent.info.experiment_id, "leaderboard.json")
    assert table["run_id"].tolist() == [run.info.run_id for run in swept.runs]


def test_a_model_is_named_after_its_run_and_has_its_scores(swept):
    run = swept.runs[0]
    model = swept.store.client.get_logged_model(model_of(run))
    assert model.name == run.info.run_name.replace("/", "-")
    assert {metric.key: metric.value for metric in model.metrics}["rps"] == run.data.metrics["rps"]


def test_the_terminal_gives_both_sides_of_the_plan_beside_the_baseline_rule(swept):
    scores = swept.runs[0].data.metrics
    assert (
        f"covered the truth for {scores['plan_covers']:.0%} and was two grades too high for "
        f"{scores['plan_over_by_two']:.0%}"
    ) in swept.output
    assert f"{scores['range_width']:.1f} grades wide" in swept.output
    assert re.search(r"Wet rule alone covered .* too high", swept.output)


def test_a_leader_that_may_not_be_promoted_is_said_to_be_passed_over(workspace):
    record = workspace.sweep("learner=lr", "+promotion.at_least.accuracy=0.99")
    page = find_sweep(workspace.store)[0].data.tags["mlflow.note.content"]
    assert re.search(rf"{record.runs[0]}.*\| passed over", page)
    assert "accuracy" in page.partition("###")[0] and "Champion" not in page


@pytest.fixture
def ui(swept, free_port):
    """The address of `mlflow ui`, started in the store's folder."""
    port = free_port()
    with (swept.folder / "ui.log").open("wb") as log:
        server = swept.start(
            *("mlflow", "ui", "--port", port, "--workers", 1),
            env={"MLFLOW_TRACKING_URI": None, "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"},
            stdout=log,
            stderr=log,
        )
    try:
        while not answers(f"http://127.0.0.1:{port}/health"):
            assert server.poll() is None, (swept.folder / "ui.log").read_text("utf-8")
            time.sleep(0.2)
        yield f"http://127.0.0.1:{port}/"
    finally:
        server.terminate()
        server.wait()


def answers(address):
    try:
        return urlopen(address).status == 200
    except OSError:
        return False


CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")


@pytest.mark.skipif(not CHROMIUM or os.name != "posix", reason="needs Chromium and signals")
def test_the_printed_link_leads_to_the_winner_its_confusion_matrix_and_its_version(swept, ui):
    from playwright.sync_api import sync_playwright

    sweep_page, table_page = re.findall(r"http://127.0.0.1:5000/(\S+)", swept.output)
    (winner,) = (run for run in swept.runs if "champion" in run.data.tags)
    name, matrix = winner.info.run_name, swept.store.read_table(winner, "confusion.json")

    def guard(route):
        ours = route.request.url.startswith(ui) and "/assistant/" not in route.request.url
        return route.continue_() if ours else route.abort()

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        page = browser.new_page(viewport={"width": 3600, "height": 1200})
        page.set_default_timeout(60_000)
        page.route("**/*", guard)

        page.goto(ui + sweep_page)
        champion = page.locator("p", has_text="Champion after this sweep:").get_by_role("link")
        assert champion.first.inner_text() == name
        run_page, version_page = (each.get_attribute("href") for each in champion.all())

        page.goto(ui + run_page)
        page.get_by_role("tab", name="Artifacts").click()
        page.get_by_text("confusion.json").click()
        row = page.get_by_role("row").filter(has=page.get_by_role("cell", name="moderate"))
        assert row.inner_text().split()[:4] == list(map(str, matrix.iloc[2, :4]))

        page.goto(ui + version_page)
        page.get_by_text("@ champion").or_(page.get_by_text("@champion")).first.wait_for()
        page.get_by_role("link", name=name).wait_for()

        page.goto(ui + table_page)
        ranks = page.locator('.ag-cell[col-id$="`rank`"]')
        ranks.nth(3).wait_for()
        assert ranks.all_inner_texts() == ["1", "2", "3", "4"]
        for axis in ("learner", "sampler", "fusion", "features"):
            cells = page.locator(f'.ag-cell[col-id$="`{axis}`"]').all_inner_texts()
            assert cells == [run.data.params[axis] for run in swept.runs]
        assert page.locator('.ag-cell[col-id$="`ranked_in`"]').count() == 4
