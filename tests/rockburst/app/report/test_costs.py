import openpyxl
import pytest

TUBES = """Tube,From,To,σθ,σc,σt,Wet
Left,0,300,140,150,8,9
Left,300,400,6,150,8,1
Right,0,50,140,150,8,9
"""
SUPPORT = """Grade,Class,Bolts per metre,Rate (USD/m)
none,A,1,10
light,B,2,20
moderate,C,3,30
strong,=D,5,100
"""


def test_each_drive_is_priced_from_its_metres_at_each_grade(predict, write, tmp_path):
    output = tmp_path / "priced.xlsx"
    assert predict(write(TUBES), "--support", write(SUPPORT, "s.csv"), "--output", output) == 0
    workbook = openpyxl.load_workbook(output)
    lines = {row[:2]: row[2:6] for row in workbook["Support"].values}
    summary = [
        row
        for row in workbook["Summary"].values
        if row[0] in ("none", "light", "moderate", "strong")
    ]
    rates = {"none": 10, "light": 20, "moderate": 30, "strong": 100}
    for drive, grades in zip(
        ["Total", "Left", "Right"], [summary[:4], summary[4:8], summary[8:]], strict=True
    ):
        planned, expected, low, high = lines[drive, "Cost (USD)"]
        assert planned == sum(rates[row[0]] * row[1] for row in grades)
        assert expected == pytest.approx(sum(rates[row[0]] * row[2] for row in grades), abs=10)
        assert low <= expected <= high and low < high
    assert lines["Right", "Bolts"][0] == 250 and lines["Right", "Cost (USD)"][0] == 5000
    assert all(cell.data_type != "f" for row in workbook["Support"] for cell in row)


def test_the_terminal_and_the_page_price_the_example(predict, examples, tmp_path, capsys):
    arguments = (examples / "tunnel.csv", "--support", examples / "support.csv")
    assert predict(*arguments) == predict(*arguments, "--output", tmp_path / "page.html") == 0
    cost = next(line for line in capsys.readouterr().out.splitlines() if "Cost (USD)" in line)
    assert f">{cost.split()[3]}</td>" in (tmp_path / "page.html").read_text("utf-8")


def test_rows_without_lengths_are_not_priced(predict, write, capsys):
    assert predict(write("σθ,σc\n60,120\n"), "--support", write(SUPPORT, "s.csv")) == 2
    assert "priced by the metre" in capsys.readouterr().err


@pytest.mark.parametrize(("limit", "intervals"), [(3, True), (2, False)])
def test_metres_and_costs_lose_their_intervals_at_the_same_size(
    predict, write, capsys, monkeypatch, limit, intervals
):
    monkeypatch.setattr("rockburst.site.totals.DETAILED", limit)
    predict(write(TUBES), "--support", write(SUPPORT, "s.csv"))
    lines = capsys.readouterr().out.splitlines()
    totals = [line for line in lines if line.startswith("strong") or "Cost (USD)" in line]
    assert {" to " in line for line in totals} == {intervals}
