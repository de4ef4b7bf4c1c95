import re
import shutil
import subprocess
import sys

import openpyxl
import pytest
from playwright.sync_api import expect, sync_playwright

AMBIGUOUS = """From,To,Rock,Stress ratio,σc,σt,Wet
K0+000,K0+400,<img src=x>,0.05,100,6,1
K0+400,K1+600,granite,0.9,150,8,9
"""
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def address(champion):
    program = "import sys; from rockburst.app.cli import main; sys.exit(main())"
    command = [sys.executable, "-c", program, "web", "--model", champion, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]
        finally:
            server.terminate()


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser, address):
    """The page may ask nothing of another server, and its script may raise no error."""
    page, events = browser.new_page(viewport={"width": 390, "height": 800}), []
    page.on("request", lambda r: r.url.startswith((address, "blob:")) or events.append(r.url))
    page.on("pageerror", lambda error: events.append(error))
    page.goto(address)
    yield page
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    page.close()
    assert events == []


def test_a_colleague_uploads_settles_a_column_reads_the_metres_and_downloads(page, write, tmp_path):
    page.set_input_files("[name=file]", write(AMBIGUOUS))
    page.get_by_role("button", name="Grade", exact=True).click()
    expect(page.locator("#question")).to_contain_text("Stress ratio")
    page.check("[value='stress_ratio=Stress ratio']")
    page.get_by_role("button", name="Continue").click()
    expect(page.locator(".planned").first).to_have_text("1,200 m")
    assert "<img src=x>" in page.inner_text("#rows") and not page.locator("img").count()

    for button, name in [("#workbook", "table-graded.xlsx"), ("#page", "table-graded.html")]:
        with page.expect_download() as download:
            page.click(button)
        assert download.value.suggested_filename == name
        download.value.save_as(tmp_path / name)
    summary = openpyxl.load_workbook(tmp_path / "table-graded.xlsx")["Summary"]
    assert ("strong", 1200) in [row[:2] for row in summary.values]
    assert "1,200 m" in (tmp_path / "table-graded.html").read_text("utf-8")

    page.set_input_files("[name=file]", write("σθ,σc\n5,100", "other.csv"))
    assert not page.locator(".report").count() and page.is_hidden("#workbook")


def test_a_dropped_file_is_graded_and_a_log_changes_the_report(page, examples):
    dropped = page.evaluate_handle(
        "text => { let d = new DataTransfer(); d.items.add(new File([text], 't.csv')); return d }",
        (examples / "tunnel.csv").read_text("utf-8"),
    )
    page.dispatch_event(".drop", "drop", {"dataTransfer": dropped})
    expect(page.locator("#summary")).to_contain_text("1,720 m in all")
    page.set_input_files("[name=observed]", examples / "log.csv")
    page.get_by_role("button", name="Grade", exact=True).click()
    expect(page.locator("#learned")).to_contain_text("Learned from 12 logged stretches")


def test_one_rocks_answer_moves_with_the_stress_and_the_risk(page):
    page.fill("[name='input.wet']", "5")
    page.press("#load", "End")
    expect(page.locator("#plan")).to_have_text("strong")
    page.fill("[name='input.wet']", "1")
    page.fill("[name='input.sigma_theta']", "12")
    page.fill("#rock [name=risk]", "0.5")
    expect(page.locator("#answer")).to_contain_text("at a risk of 0.5")
    expect(page.locator("#plan")).to_have_text("none")
    page.fill("#rock [name=risk]", "0.01")
    expect(page.locator("#plan")).not_to_have_text("none")


def test_a_wrong_answer_can_be_put_right(page, tmp_path):
    (tmp_path / "cn.csv").write_bytes("岩性,σθ,σc\n花岗岩,60,120\n".encode("gbk"))
    page.set_input_files("[name=file]", tmp_path / "cn.csv")
    page.get_by_role("button", name="Grade", exact=True).click()
    for encoding in ("utf-16", "gbk"):
        page.check(f"[name='file.encoding'][value={encoding}]")
        page.get_by_role("button", name="Continue").click()
    expect(page.locator("#rows")).to_contain_text("花岗岩")
