"""Whole sites through the command: twin tubes, mines and face logs. All values are invented."""

import io
import json

import openpyxl
import pandas as pd
import pytest

HARD, SOFT = "130,150,9", "6,110,1"
INPUTS = "σθ,σc,Wet"
PROFILE = f"""Tube,From,To,Cover (m),Rock unit,{INPUTS}
Left,ZK0+000,ZK1+000,200,Slate,30,120,3
Left,ZK1+000,ZK3+000,900,Granite,30,120,3
Right,YK0+000,YK3+000,900,Granite,30,120,3
Adit,XK0+000,XK0+400,100,Slate,{SOFT}
"""
TWO_FACES = """Date,Drive,From,To,Rockburst grade
2026-03-01,Inlet,ZK0+000,ZK0+300,light
2026-03-01,Outlet,ZK3+000,ZK2+900,none
2026-04-01,Inlet,ZK0+300,ZK0+345,none
2026-04-02,Inlet,ZK0+345,ZK0+350,strong
2026-04-02,Outlet,ZK2+900,ZK2+800,none
"""


def table(*lines):
    return "\n".join(lines)


@pytest.fixture
def run(predict, write, capfd):
    """Runs the command on texts. Gives the status, and what it printed with single spaces."""

    def run(text, log=None, *options):
        observed = ["--observed", write(log, "log.csv")] if log else []
        status = predict(write(text), *observed, *options)
        out, err = capfd.readouterr()
        if "json" in options:
            return status, pd.DataFrame(json.loads(out or "[]")), err
        return status, "\n".join(" ".join(line.split()) for line in (out + err).splitlines())

    return run


def test_each_tube_has_its_own_reaches(run):
    tubes = [f"ZK0+000,ZK0+500,{HARD}", f"ZK0+500,ZK1+000,{SOFT}"]
    tubes += [f"YK0+000,YK0+500,{SOFT}", f"YK0+500,YK1+000,{HARD}"]
    status, said = run(table(f"From,To,{INPUTS}", *tubes))
    assert status == 0 and "ZK0+000 – ZK0+500 500 m strong" in said
    assert "YK0+500 – YK1+000 500 m strong" in said and "Total 1,000 m" in said


def test_a_gap_in_one_tube_is_named_and_none_is_invented_between_drives(run):
    rows = [
        "左线,K9+000～K9+900",
        "右线,K9+000～K9+200",
        "右线,K9+600～K9+900",
        "斜井,K0+000～K0+300",
    ]
    _, said = run(table(f"线别,桩号,{INPUTS}", *(f"{row},{HARD}" for row in rows)))
    assert "There is no data for 400 m: 右线 K9+200 – K9+600." in said
    assert "左线 900 m" in said and "右线 500 m" in said and "斜井 300 m" in said


@pytest.mark.parametrize("stations", [[0, 100, 200], [300, 200, 100]])
def test_stations_with_lengths_give_metres_for_each_tube(run, stations):
    rows = [f"{tube},K1+{at:03},100,{HARD}" for tube in ("Left", "Right") for at in stations]
    _, said = run(table(f"Tube,Chainage,Length (m),{INPUTS}", *rows))
    assert "Right K1+000 – K1+300 300 m strong" in said and "Total 600 m" in said


def test_spans_that_overlap_on_one_drive_are_wrong_rows(run):
    rows = [f"{span},{HARD}" for span in ("0,500", "450,900", "900,1000")]
    status, said = run(table(f"From,To,{INPUTS}", *rows))
    assert status == 1 and "row 3, its span overlaps that of row 2" in said
    assert "Could not be graded, and not in the totals: 900 m" in said


def test_a_column_that_would_tell_the_tubes_apart_is_asked_about(run):
    rows = [f"{side},{span},{HARD}" for side in "ab" for span in ("0,500", "500,900")]
    text = table(f"Side,From,To,{INPUTS}", *rows)
    status, said = run(text)
    assert status == 2 and "--column drive=Side" in said
    status, said = run(text, None, "--column", "drive=Side")
    assert status == 0 and "Total 1,800 m" in said


@pytest.mark.parametrize(("length", "level"), [("", "2 rows"), ("40", "80 m")])
def test_a_mines_places_are_grouped_by_level_and_never_joined(run, tmp_path, length, level):
    places = ["-450,S1,skarn", "-450,S2,skarn", "-600,S1,diorite"]
    text = table(f"Level,Stope,Rock,Length,{INPUTS}", *(f"{p},{length},{HARD}" for p in places))
    _, said = run(text, None, "--output", tmp_path / "out.xlsx")
    reaches = list(openpyxl.load_workbook(tmp_path / "out.xlsx")["Reaches"].values)[1:]
    assert [(row[3], row[0]) for row in reaches] == [
        ("Level -450", "S1, skarn"),
        ("Level -450", "S2, skarn"),
        ("Level -600", "S1, diorite"),
    ]
    assert f"Level -450 {level}" in said


def test_a_stope_is_found_in_the_log_by_its_level_and_name(run):
    text = table(f"Level,Stope,{INPUTS}", "450,S1,30,120,3", "600,S1,30,120,3")
    status, rows, _ = run(text, "Level,Stope,Rockburst grade\n450,S1,strong", "--format", "json")
    assert status == 0 and rows["observed"].fillna("").tolist() == ["strong", ""]
    assert rows["plan_for"][0] != "strong" == rows["plan_for"][1]


@pytest.mark.parametrize(
    "entries",
    [
        [(start, start + 3, "strong" if start > 171 else "none") for start in range(0, 180, 3)],
        [(0, 174, "none"), (174, 180, "strong")],
        [(0, 60, "none"), (60, 120, "none"), (120, 180, "strong")],
    ],
)
def test_two_strong_bursts_at_the_face_keep_the_ground_ahead_strong(run, entries):
    ahead = table(f"From,To,{INPUTS}", "180,400,70,160,5", "400,2000,75,160,5")
    log = table(f"From,To,{INPUTS},Grade", *(f"{a},{b},70,160,5,{g}" for a, b, g in entries))
    status, said = run(ahead, log)
    assert status == 0 and "180 m – 2,000 m 1,820 m strong" in said
    assert "180)" not in said  # No burst is listed among the grades to check.


def test_a_log_of_dates_chainages_and_grades_has_two_faces(run):
    status, rows, said = run(PROFILE, TWO_FACES, "--format", "json", "--since", "2026-03-15")
    assert status == 0 and rows["length_ahead"].tolist() == [650, 1800, 3000, 400]
    assert rows["drive"].tolist() == ["Left", "Left", "Right", "Adit"]
    assert "Left, Inlet at ZK0+350. It advances towards higher" in said
    assert "Left, Outlet at ZK2+800. It advances towards lower" in said
    assert "Since 2026-03-15, the plan rose for 5,450 m and fell for 0 m" in said
    assert "Driven since 2026-03-15: 150 m, in which the worst grade was strong" in said


@pytest.mark.parametrize(
    ("log", "status", "message"),
    [
        ("From,To,Grade\n0,100,strong", 2, "could be on any of Left, Right, Adit"),
        ("Tube,From,To,Grade\nMiddle,0,100,strong", 1, "its drive is not one of the table's"),
        (f"Tube,From,To,{INPUTS},Grade\nMiddle,0,100,{HARD},light", 0, "count as driven on none"),
    ],
)
def test_a_log_is_never_put_on_a_drive_by_guessing(run, log, status, message):
    given, said = run(PROFILE, log)
    assert given == status and message in said and "Already driven" not in said


def test_a_gap_in_one_tube_does_not_put_a_log_on_the_other(run):
    rows = [f"{place},{HARD}" for place in ("Left,0,900", "Right,0,200", "Right,600,900")]
    status, said = run(table(f"Tube,From,To,{INPUTS}", *rows), "From,To,Grade\n300,400,none")
    assert status == 2 and "does not say on which drive" in said


def test_a_day_to_compare_with_needs_dates(run):
    status, said = run(PROFILE, "From,To,Grade\nZK0+000,ZK0+100,none", "--since", "2026-03-15")
    assert status == 2 and "log with dates" in said


@pytest.mark.parametrize("places", [["0-50", "50-100", "100-150"], ["", "", ""]])
def test_a_copy_of_the_table_is_the_same_log_as_the_table_itself(run, places):
    def text(grade):
        rows = zip(places, ["light", grade, ""], strict=True)
        return table(f"Chainage,{INPUTS},Observed grade", *(f"{p},50,120,4,{g}" for p, g in rows))

    # The blank line makes the log another file, with the same rows.
    same, copy, other = (
        run(text(grade), text(grade) + ending, "--format", "json")[1]
        for grade, ending in [("strong", ""), ("strong", "\n"), ("none", "\n")]
    )
    pd.testing.assert_frame_equal(same, copy)
    assert other["p_strong"][:2].tolist() == copy["p_strong"][:2].tolist()
    assert other["p_strong"][2] < copy["p_strong"][2]


def test_the_command_python_and_the_served_model_agree(run, champion):
    from mlflow.pyfunc import load_model as load_served

    from rockburst import load_model

    design, log = (pd.read_csv(io.StringIO(text)) for text in (PROFILE, TWO_FACES))
    names = {"σθ": "sigma_theta", "σc": "sigma_c", "Wet": "wet", "Rockburst grade": "observed"}
    names |= {"Tube": "drive", "Drive": "face", "From": "chainage", "To": "chainage_to"}
    both = pd.concat([design, log.assign(Tube="Left")], ignore_index=True)
    request = both.rename(columns=names | {"Date": "date"}).drop(columns=["Cover (m)", "Rock unit"])
    columns = ["drive", "length_ahead", "plan_for", "p_strong"]
    commanded = run(PROFILE, TWO_FACES, "--format", "json")[1][columns]
    learned = load_model(champion).learning_from(log, log["Rockburst grade"])
    for answers in (learned.answer(design), load_served(champion).predict(request)[:4]):
        pd.testing.assert_frame_equal(answers[columns], commanded, check_dtype=False)


def test_the_page_opens_on_the_faces_and_draws_each_drive(run, browse, tmp_path):
    options = ["--since", "2026-03-15", "--project", "<i>Pass</i>", "--checked-by", "QA"]
    run(PROFILE, TWO_FACES, *options, "--output", tmp_path / "page.html")
    page = browse(tmp_path / "page.html")
    assert page.locator("#title-block dd").all_inner_texts() == ["<i>Pass</i>", "QA"]
    assert page.locator("h2").first.inner_text() == "At the faces"
    assert "ZK0+350 – ZK0+550\t200 m\tstrong was" in page.locator(".face").first.inner_text()
    assert page.locator(".drive h3").all_inner_texts() == ["Left", "Right", "Adit"]
    left = page.locator(".drive").first
    assert left.locator(".rocks span").all_inner_texts() == ["Slate", "Granite"]
    assert left.locator(".cover polygon").count() == left.locator(".marks span").count() == 2
    assert "5,850 m" in page.inner_text("#drives .sum")
    assert all(page.locator(link.get_attribute("href")).count() for link in page.locator("a").all())
    for media, width in [("screen", 390), ("print", 695)]:
        page.emulate_media(media=media)
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") == width


def test_metres_are_added_up_by_each_criterion_and_gb_50487_keeps_its_top_grade(
    run, write, tmp_path
):
    text = table("From,To,σ1,σ3,σc", "0,100,90,80,80", "100,400,10,8,150", "400,450,50,40,90")
    client = write("client: {feature: stress_ratio, cuts: [0.1, 0.2, 2]}", "client.yaml")
    run(text, None, "--criteria", client, "--output", tmp_path / "out.xlsx")
    header, *lines = openpyxl.load_workbook(tmp_path / "out.xlsx")["Criteria"].values
    metres = {line[0]: line[2:] for line in lines}
    assert header[2:] == ("none", "light", "moderate", "strong", "extremely strong", "No value")
    assert metres["GB 50487"] == (300, 0, 0, 50, 100, 0)
    assert metres["client"] == (0, 300, 50, 100, None, 0) and "Wet rule" not in metres


def test_a_grade_by_judgement_counts_in_the_metres(run, tmp_path):
    text = table(f"From,To,{INPUTS},Grade by judgement", f"0,100,{SOFT},", "100,130,60,,,strong")
    status, said = run(text)
    assert status == 0 and "100 m – 130 m 30 m strong" in said
    for name in ("out.html", "out.xlsx"):
        assert run(text, None, "--output", tmp_path / name)[0] == 0
    assert "Graded by judgement" in (tmp_path / "out.html").read_text("utf-8")


def test_a_title_block_is_refused_where_it_would_not_show(run):
    status, said = run(PROFILE, None, "--project", "Pass")
    assert status == 2 and "title block" in said
