import numpy as np

from rockburst.cases.published import published_rows, shallow_rows
from rockburst.cases.table import assemble, conflicts
from rockburst.task.loading import shipped_task


def test_the_four_tables_merge_to_320_cases_in_43_sites(published):
    cases = published.distinct
    assert len(published.rows) == 387
    assert np.bincount(cases["grade"]).tolist() == [56, 96, 108, 60]
    assert (cases["rock_group"].nunique(), cases["site"].nunique()) == (248, 43)
    assert cases["site"].value_counts().max() == 68
    assert len(conflicts(published.task, cases)) == 4


def test_each_case_keeps_its_source(published):
    tables = published.rows["source"].str.partition(":")[0].value_counts().to_dict()
    assert tables == {"zhou2016": 246, "dong2013": 46, "rbf_ar": 26, "shallow69": 69}


def test_no_rock_is_at_two_sites(published):
    assert published.distinct.groupby("rock_group")["site"].nunique().max() == 1


def test_the_shallow_table_keeps_its_grade_none(published):
    rows = shallow_rows()
    assert rows.notna().all(axis=None)
    assert set(rows["grade"]) == {0, 1, 2, 3}


def test_the_microseismic_cases_claim_neither_sites_nor_rocks(published):
    task = shipped_task("microseismic")
    cases = assemble("published", task, published_rows(task))
    assert np.bincount(cases.distinct["grade"]).tolist() == [34, 21, 25, 11]
    assert (cases.unit("site"), cases.unit("rock")) == ("case", "case")


def test_the_microseismic_columns_are_in_the_order_of_their_names(published):
    rows = published_rows(shipped_task("microseismic"))
    gaps = [
        rows["event_rate"] - rows["events"] / rows["days"],
        rows["log_energy_rate"] - rows["log_energy"] + np.log10(rows["days"]),
        rows["log_volume_rate"] - rows["log_volume"] + np.log10(rows["days"]),
    ]
    assert np.median(np.abs(gaps), axis=1).max() < 0.001
