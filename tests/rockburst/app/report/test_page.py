import re
from itertools import pairwise

import pytest

SPANS = """Trial adit
From,To,Rock,σθ,σc,σt,Wet
K0+000,K1+000,slate,5,100,6,1
K1+000,K3+000,granite,130,150,8,9
K3+000,K5+000,granite,135,150,8,
K6+000,K9+000,slate,5,100,6,1
K9+000,K9+500,slate,5,100,6,1
K9+500,K10+000,<b id=bold>shale</b>,5,?!,6,1
"""


@pytest.fixture
def show(predict, browse, write, tmp_path):
    def show(text):
        predict(write(text), "--output", tmp_path / "page.html")
        return browse(tmp_path / "page.html")

    return show


def drawn(page, selector):
    """Where each rectangle starts and ends, from 0 to 100."""
    ends = "all => all.map(r => [r.x.baseVal.value, r.x.baseVal.value + r.width.baseVal.value])"
    return [[round(end, 2) for end in pair] for pair in page.eval_on_selector_all(selector, ends)]


def test_stretches_are_drawn_where_they_lie_and_added_up(show):
    page = show(SPANS)
    assert drawn(page, ".plan_for .g3") == [[10, 30], [30, 50]]
    assert not any(start < 55 < end for start, end in drawn(page, "#along rect"))
    assert drawn(page, ".plan_for .ungraded") == [[95, 100]]
    assert page.locator(".planned").first.inner_text() == "4,000 m"
    summary = page.inner_text("#summary")
    assert "no data for 1,000 m: K5+000 – K6+000" in summary
    assert (
        "Could not be graded, and not in the totals: 500 m" in summary
        and "Blocks are thrown" in summary
    )


def test_the_page_speaks_to_a_client(show):
    page = show(SPANS)
    text = page.inner_text("main")
    assert page.inner_text("h1") == "Trial adit" and "SIMULATED" in page.inner_text(".warning")
    assert text.index("Row 8 (K9+500–K10+000): σc") < text.index("Metres at each grade")
    assert not re.search(r"sigma_|plan_for|stress_ratio|p_strong|--column", text)
    assert "<b id=bold>shale</b>" in page.inner_text("#rows") and not page.locator("#bold").count()
    assert "two grades too high" in page.inner_text("#record")
    assert "hash" in page.inner_text("#model")


def test_each_reach_says_why(show):
    page = show(SPANS)
    assert page.locator(".reach .name").all_inner_texts() == [
        "K0+000 – K1+000",
        "K1+000 – K5+000",
        "K6+000 – K9+500",
    ]
    strong = page.locator(".reach").nth(1)
    assert re.search(r"σθ 13\d MPa\s+\+\d", strong.locator(".parts").inner_text())
    assert "Measuring Wet in row 5" in strong.locator(".advice").inner_text()
    assert strong.locator(".case").count() == 3
    assert "If σθ falls to" in strong.inner_text() and "not measured (row 5)" in strong.inner_text()


def test_the_parts_of_an_uncertain_reach_add_up_to_its_chance(show):
    parts = show("From,To,σθ,σc,σt,Wet\n0,100,10-110,130 ± 20,7,4").locator(".parts")
    texts = parts.locator("td.n").all_inner_texts()
    *added, chance = (int(text.strip("<>%").replace("−", "-")) for text in texts)
    assert "Averaging over the uncertain" in parts.inner_text() and added[-1] != 0
    assert sum(added) == pytest.approx(chance, abs=3)  # Each figure is rounded.


def test_without_chainage_rows_are_counted_and_never_joined(show):
    page = show("Rock,σθ,σc\nslate,5,100\ngranite,130,150\ngneiss,140,150")
    assert page.locator(".tile.g3").count() == 2
    assert page.locator(".planned").first.inner_text() == "2 rows"
    assert page.locator(".reach .name").all_inner_texts() == ["slate", "granite", "gneiss"]
    assert "Rows are counted" in page.inner_text("#summary")


def test_300_stretches_fit_a_phone_and_a4(show):
    rows = [
        f"DK{100 + n // 10}+{n % 10}00~+{n % 10}99,a note on the rock,{10 + n * 7 % 120},140,8,4"
        for n in range(300)
    ]
    page = show("\n".join(["Chainage,Note,σθ,σc,σt,Wet", *rows]))
    assert page.locator("#rows tbody").count() == 300
    assert page.locator(".reach[open]").count() == 6
    for media, width in [("screen", 1200), ("screen", 390), ("print", 695)]:
        page.emulate_media(media=media)
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") == width
        labels = [label.bounding_box() for label in page.locator(".ticks b:visible").all()]
        assert len(labels) >= 2 and all(box["height"] < 20 for box in labels)
        assert all(a["x"] + a["width"] < b["x"] for a, b in pairwise(labels))
