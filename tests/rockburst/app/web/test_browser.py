import io
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager

import openpyxl
import pytest
from playwright.sync_api import expect, sync_playwright

AMBIGUOUS = """From,To,Rock,Stress ratio,σc,σt,Wet
K0+000,K0+400,<img src=x>,0.05,100,6,1
K0+400,K1+600,granite,0.9,150,8,9
"""
expect.set_options(timeout=60_000)


@contextmanager
def running(model):
    program = "import sys; from rockburst.app.cli import main; sys.exit(main())"
    command = [sys.executable, "-c", program, "web", "--model", model, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]
        finally:
            server.terminate()


@pytest.fixture(scope="module")
def address(champion):
    with running(champion) as address:
        yield address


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

    page.get_by_role("button", name="Remove").click()
    expect(page.locator(".report")).to_have_count(0)
    assert page.is_hidden("#workbook")


def test_a_dropped_file_is_graded_and_a_log_changes_the_report(page, examples):
    dropped = page.evaluate_handle(
        "text => { let d = new DataTransfer(); d.items.add(new File([text], 't.csv')); return d }",
        (examples / "tunnel.csv").read_text("utf-8"),
    )
    page.dispatch_event(".drop", "drop", {"dataTransfer": dropped})
    expect(page.locator("#summary")).to_contain_text("1,720 m in all")
    page.set_input_files("[name=observed]", examples / "log.csv")
    expect(page.locator("#learned")).to_contain_text("Learned from 12 logged stretches")


def test_one_rocks_answer_moves_with_the_stress_and_the_risk(page):
    page.fill("[name='input.wet']", "5")
    page.press("#load", "End")
    expect(page.locator("#plan")).to_have_text("strong")
    page.fill("[name='input.wet']", "1")
    page.fill("[name='input.sigma_theta']", "12")
    page.fill("#risk", "0.5")
    expect(page.locator("#answer")).to_contain_text("at a risk of 0.5")
    expect(page.locator("#plan")).to_have_text("none")
    page.fill("#risk", "0.01")
    expect(page.locator("#plan")).not_to_have_text("none")


def test_the_slider_follows_a_typed_range_and_every_slider_has_a_name(page):
    page.fill("[name='input.sigma_theta']", "40-60")
    expect(page.get_by_role("slider", name="σθ")).to_have_value("50")
    expect(page.get_by_role("slider", name="Risk")).to_have_attribute("aria-valuetext", "20%")


def test_an_answer_is_listed_and_can_be_changed(page, tmp_path):
    (tmp_path / "cn.csv").write_bytes("岩性,σθ,σc\n花岗岩,60,120\n".encode("gbk"))
    page.set_input_files("[name=file]", tmp_path / "cn.csv")
    page.check("[name='file.encoding'][value=cp1252]")
    page.get_by_role("button", name="Continue").click()
    expect(page.locator("#answers li")).to_have_count(1)
    page.get_by_role("button", name="Change").click()
    page.check("[name='file.encoding'][value=gbk]")
    page.get_by_role("button", name="Continue").click()
    expect(page.locator("#rows")).to_contain_text("花岗岩")
    expect(page.locator("#answers li")).to_have_count(1)


def test_a_new_table_is_not_graded_with_the_log_of_the_old_one(page, examples, write):
    page.set_input_files("[name=file]", [examples / "tunnel.csv", examples / "log.csv"])
    page.locator("#chosen-files select").last.select_option("observed")
    expect(page.locator("#learned")).to_be_visible()
    page.set_input_files("[name=file]", write("chainage,σθ,σc\n0-100,5,100", "other.csv"))
    expect(page.locator(".report h1")).to_contain_text("other")
    assert not page.locator("#learned").count()
    expect(page.locator("#chosen-files li")).to_have_count(1)
    expect(page.locator("#files-message")).to_contain_text("The log went with the table")


def test_a_risk_that_moves_while_the_page_works_is_the_one_shown_and_saved(page, examples):
    held = []
    page.route("**/report?*", lambda route: route.continue_() if held else held.append(route))
    with page.expect_request("**/report?*"):
        page.set_input_files("[name=file]", examples / "tunnel.csv")
    page.fill("#risk", "0.19")
    page.fill("#risk", "0.1")
    held[0].continue_()
    expect(page.locator("#downloads")).to_be_visible()
    at_a_tenth = re.compile(r"risk of (0\.1|10%)(?!\d)")
    expect(page.locator("#record")).to_contain_text(at_a_tenth)
    expect(page.locator("#risk")).to_be_in_viewport()
    with page.expect_download() as download:
        page.click("#workbook")
    workbook = openpyxl.load_workbook(io.BytesIO(download.value.path().read_bytes()))
    assert at_a_tenth.search(str([list(sheet.values) for sheet in workbook]))


def test_a_download_that_fails_says_so_beside_its_button(page, examples):
    page.set_input_files("[name=file]", examples / "tunnel.csv")
    page.route("**/workbook?*", lambda route: route.abort())
    page.locator("#model").scroll_into_view_if_needed()
    page.click("#workbook")
    expect(page.locator("#progress .notice")).to_be_in_viewport()


def test_the_screen_follows_a_promotion_and_a_withdrawal(browser, registry, examples):
    registry.promote()
    with running(registry.uri) as address, browser.new_page() as page:
        page.goto(address)
        page.set_input_files("[name=file]", examples / "tunnel.csv")
        expect(page.locator("#model")).to_contain_text("version 1")
        registry.promote()
        expect(page.locator("#model")).to_contain_text("version 2")
        expect(page.locator("#serving")).to_contain_text("version 2")
        expect(page.locator("#progress")).to_contain_text("graded again")
        registry.withdraw()
        expect(page.locator("#no-model")).to_be_visible()
        expect(page.locator(".report, #plan")).to_have_count(0)


WORDS = {
    "en-GB": ("Tube,From,To,Date,Grade", "Left", "Right", "Support and its cost"),
    "zh-CN": ("线别,起点里程,终点里程,日期,岩爆等级", "左线", "右线", "支护及造价"),
}


@pytest.mark.parametrize("locale", WORDS)
def test_a_project_and_its_log_are_priced_for_each_tube(browser, address, write, locale):
    header, left, right, heading = WORDS[locale]
    log = f"{header}\n{left},K0+000,K0+300,2026-09-01,1\n{left},K0+300,K0+400,2026-09-20,2\n"
    rates = "Grade,Rate (USD/m)\nnone,1\nlight,10\nmoderate,100\nstrong,1000\n"

    def planned_costs():
        expect(page.locator("#report")).to_have_attribute("aria-busy", "false")
        cells = page.locator("#costs .cost td:nth-child(2)").all_inner_texts()
        return [float(cell.replace(",", "")) for cell in cells]

    def choose_scale(scale):
        page.check(f"[name='observed.grades'][value='{scale}']")
        page.click("#question button")

    with browser.new_page(locale=locale) as page:
        page.goto(address)
        page.click("#example")
        expect(page.locator(".report")).to_be_visible()
        page.set_input_files("[name=support]", write(rates, "support.csv"))
        page.set_input_files("[name=observed]", write(log, "log.csv"))
        choose_scale("1-4")
        milder = planned_costs()
        expect(page.locator("#support h2")).to_have_text(heading)
        assert page.locator("#costs .sum").all_inner_texts()[:2] == [left, right]
        assert milder[0] + milder[1] == pytest.approx(milder[2], abs=1)

        page.click("#answers button")
        choose_scale("0-3")
        harder = planned_costs()
        assert harder[2] > milder[2]
        page.fill("#risk", "0.02")
        assert planned_costs()[2] > harder[2]
