from rockburst.app.cli import main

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
    rows = published.rows[published.columns].iloc[[0, 1, 2]].copy()
    rows.loc[1, "grade"] = 3 - rows.loc[1, "grade"]
    rows.loc[2, "sigma_theta"] += 11.234
    assert main(["audit", str(write(rows.to_csv(index=False))), "--grades", "0-3"]) == 0
    out = capfd.readouterr().out
    assert "a published case: row 2" in out
    assert "with another grade: row 3" in out
    assert "a published rock, within 2%: row 4" in out


def test_it_fails_a_file_whose_sites_a_sweep_would_refuse(write, capfd):
    rows = "A,60,130,7,4,light\n,70,90,6,3,none\n,80,150,9,5,strong\nB,50,99,4,2,none\n"
    assert main(["audit", str(write(f"site,σθ,σc,σt,Wet,grade\n{rows}"))]) == 1
    assert "only on the first of its rows" in capfd.readouterr().out


def test_it_audits_any_task(write, capfd):
    task = write("inputs: [shift, change]\ntarget: bump\ngrades: [calm, bump]\n", "bumps.yaml")
    cases = write("shift,change,bump\nday,-5,calm\nnight,-5,calm\nday,-5,bump\nday,0,calm\n")
    assert main(["audit", str(cases), "--task", str(task)]) == 0
    out = capfd.readouterr().out
    assert "4 distinct graded cases" in out
    assert "same inputs: row 2 calm, row 4 bump" in out
    assert "no published table" in out
