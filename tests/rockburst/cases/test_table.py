import numpy as np
import pandas as pd
import pytest

from rockburst.cases.joining import UNNAMED
from rockburst.cases.published import published_rows
from rockburst.cases.simulated import simulated_rows
from rockburst.cases.summary import remarks
from rockburst.cases.table import assemble
from rockburst.cases.tasks import find_task

DESIGN = find_task("design")
STRESSES = ["sigma_theta", "sigma_c", "sigma_t"]


def own(count=80, seed=0):
    return simulated_rows(count, seed).assign(source="own.csv")


def with_extra(*names):
    return find_task({"defaults": ["design"], "extra": list(names)})


def test_a_repeat_is_dropped_but_another_grade_is_kept():
    rows = own(40)
    regraded = rows.iloc[[1]].assign(grade=(rows["grade"][1] + 1) % 4)
    cases = assemble("cases", DESIGN, pd.concat([rows, rows.iloc[[0]], regraded]))
    assert (len(cases.rows), len(cases.distinct)) == (42, 41)


def test_rows_that_are_equal_by_luck_are_kept_in_one_fold_and_a_true_repeat_is_dropped():
    rng, names = np.random.default_rng(0), list("abcdefgh")
    values = rng.normal(size=(600, len(names)))
    values[:200] = 0  # quiet shifts
    rows = pd.DataFrame(values, columns=names).assign(grade=np.arange(600) // 500)
    task = find_task({"inputs": names, "grades": [0, 1]})
    cases = assemble("shifts.csv", task, pd.concat([rows, rows.iloc[[-1]]]))
    assert cases.rows["repeat"].tolist() == [False] * 600 + [True]
    assert cases.rows["rock_group"][:200].nunique() == 1


def test_a_row_that_differs_only_in_an_added_input_is_no_repeat():
    rows = own(40).iloc[[0] * 5].assign(depth=[500, 900, 500, None, None], rock=list("aabaa"))
    cases = assemble("cases", with_extra("depth", "rock"), rows)
    assert cases.rows["repeat"].tolist() == [False, False, False, False, True]
    assert cases.task["rock"].categories == ("a", "b")


def test_a_case_with_no_site_joins_its_rock_or_else_the_other_unnamed_ones():
    rows = own(40)
    twin = rows.iloc[[0]].assign(site=None, sigma_theta=1.5)
    strangers = [twin.assign(sigma_c=333.0), twin.assign(sigma_c=444.0)]
    sites = assemble("cases", DESIGN, pd.concat([rows, twin, *strangers])).rows["site"]
    assert sites[40:].tolist() == [sites[0], UNNAMED, UNNAMED]


CHANGES = {
    "another stress": lambda rows: rows.assign(sigma_theta=rows["sigma_theta"] * 1.3),
    "a stress a little higher": lambda rows: rows.assign(sigma_theta=rows["sigma_theta"] + 0.01),
    "1% stronger": lambda rows: rows.assign(**{name: rows[name] * 1.01 for name in STRESSES}),
    "rounded": lambda rows: rows.round(dict.fromkeys(STRESSES, 0)),
    "no wet": lambda rows: rows.assign(wet=np.nan, sigma_theta=rows["sigma_theta"] * 1.3),
}


@pytest.mark.parametrize("change", CHANGES)
def test_rows_repeated_under_other_site_names_join_their_originals(change):
    rows = own()
    again = CHANGES[change](rows).assign(site="other " + rows["site"])
    cases = assemble("cases", DESIGN, pd.concat([rows, again]))
    sites = cases.rows["site"]
    assert sites[:80].tolist() == sites[80:].tolist()
    assert sites.nunique() >= 9  # Among rounded values, one pair of the ten agrees by luck.
    assert f"20 sites became {sites.nunique()}" in " ".join(remarks(cases))


def test_copies_join_sites_in_a_task_that_has_no_rock():
    task = find_task({"inputs": list(DESIGN.input_names), "grades": list(DESIGN.grade_names)})
    rows = own()
    again = CHANGES["a stress a little higher"](rows).assign(site=rows.index.astype(str))
    cases = assemble("cases", task, pd.concat([rows, again]))
    assert cases.rows["site"].tolist() == 2 * rows["site"].tolist()


def test_luck_does_not_chain_the_sites_of_a_large_table():
    rows = own(20_000)
    assert assemble("", DESIGN, rows).rows["site"].nunique() > 0.98 * rows["site"].nunique()


def test_simulated_sites_are_taken_as_they_are():
    rows = simulated_rows(1000, seed=0)
    assert assemble("", DESIGN, rows).rows["site"].tolist() == rows["site"].tolist()


@pytest.mark.parametrize(
    "decimals",
    [
        dict.fromkeys(STRESSES, 0),
        dict.fromkeys(DESIGN.input_names, 0),
        dict.fromkeys(DESIGN.input_names, 1),
        {"sigma_theta": -1, "sigma_c": -1},
    ],
)
def test_published_cases_with_rounded_values_are_repeats(published, decimals):
    retold = published.distinct.round(decimals).assign(source="own.csv", site="mine")
    retold = retold[(retold[list(DESIGN.input_names)] > 0).all(axis=1)]
    cases = assemble("both", DESIGN, pd.concat([published_rows(), retold]))
    pd.testing.assert_frame_equal(cases.distinct, published.distinct)
    assert f"{len(retold)} of your {len(retold)} rows retell" in " ".join(remarks(cases))


def test_other_cases_are_seldom_taken_for_published_ones_even_in_round_numbers(published):
    cases = assemble("both", DESIGN, pd.concat([published_rows(), own(300).round(1)]))
    assert len(cases.distinct) >= 320 + 297


def test_a_published_case_with_an_added_input_is_kept_at_its_site(published):
    first = published.distinct.iloc[[0]].assign(source="own.csv", site="mine", depth=800)
    rows = assemble("both", with_extra("depth"), pd.concat([published_rows(), first])).rows
    assert not rows["repeat"].iloc[-1]
    assert rows["site"].iloc[-1] == rows["site"].iloc[0]


def test_the_hash_follows_what_the_values_mean_but_not_what_is_derived_from_them():
    def hashed(**changes):
        return assemble("", find_task({"defaults": ["design"], **changes}), own(40)).hash

    assert hashed() == hashed(derived={"sum": "sigma_c + sigma_t"})
    assert hashed() == assemble("", DESIGN.requiring(["wet"]), own(40)).hash
    assert hashed() != hashed(grades=["a", "b", "c", "d"])
    assert hashed() != hashed(inputs={"sigma_c": {"unit": "kPa"}})
