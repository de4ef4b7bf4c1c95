import numpy as np

from rockburst.cases.published import shallow_rows
from rockburst.cases.table import conflicts


def test_the_four_tables_merge_to_320_cases_in_43_sites(published):
    cases = published.distinct
    assert len(published.rows) == 387
    assert np.bincount(cases["grade"]).tolist() == [56, 96, 108, 60]
    assert (cases["rock"].nunique(), cases["site"].nunique()) == (248, 43)
    assert cases["site"].value_counts().max() == 55
    assert len(conflicts(cases)) == 8


def test_each_case_keeps_its_source(published):
    tables = published.rows["source"].str.partition(":")[0].value_counts().to_dict()
    assert tables == {"zhou2016": 246, "dong2013": 46, "rbf_ar": 26, "shallow69": 69}


def test_no_rock_is_at_two_sites(published):
    assert published.distinct.groupby("rock")["site"].nunique().max() == 1


def test_the_shallow_table_keeps_its_grade_none(published):
    rows = shallow_rows()
    assert rows.notna().all(axis=None)
    assert set(rows["grade"]) == {0, 1, 2, 3}
