from rockburst.app.cli import main
from rockburst.schema import INPUTS

CASES = """site,σθ,σc,σt,Wet,σθ/σc,grade
A,61.1,131.1,7.11,4.11,0.47,light
A,61.1,131.1,7.11,4.11,0.47,light
A,61.1,131.1,7.11,4.11,0.47,strong
B,51.1,511.1,9.11,3.11,0.9,none
B,51.1,-1,9.11,3.11,,none
"""


def test_it_reports_each_kind_of_finding(write, capfd):
    assert main(["audit", str(write(CASES))]) == 1
    out = capfd.readouterr().out
    for finding in (
        "5 rows, 3 distinct graded cases",
        "row 6, sigma_c ('σc'): -1 is not above zero",
        "rows 2, 3",
        "same inputs: row 2 light, row 4 strong",
        "moderate      0   0%: a model could not learn this grade",
        "2 site(s)",
        "sigma_c above 350: row 5",
        "off the inputs' stress_ratio: row 5",
    ):
        assert finding in out


def test_it_finds_published_cases(published, write, capfd):
    rows = published.rows[[*INPUTS, "grade"]].iloc[[0, 1, 2]].copy()
    rows.loc[1, "grade"] = 3 - rows.loc[1, "grade"]
    rows.loc[2, "sigma_theta"] += 1.234
    assert main(["audit", str(write(rows.to_csv(index=False))), "--grades", "0-3"]) == 0
    out = capfd.readouterr().out
    assert "a published case: row 2" in out
    assert "with another grade: row 3" in out
    assert "a published rock, within 2%: row 4" in out
