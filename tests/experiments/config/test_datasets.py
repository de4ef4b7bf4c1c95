"""Which cases a sweep takes, and what it says about them, through the real command line."""

import re

import pandas as pd
import pytest

from experiments.config.datasets import Datasets
from rockburst.cases.simulated import simulated_rows
from rockburst.cases.tasks import find_task
from rockburst.errors import UserError
from rockburst.task.shipped import shipped

QUICK = ("protocol.repeats=1", "protocol.folds=3", "workers=1", "learner=knn")
NO_CHAMPION = "promotion.at_least.plan_covers=1"  # Promoting takes longer than all the rest.
DEPTH = {"defaults": ["design"], "extra": ["depth"]}
OTHER = {"inputs": ["depth"], "grades": ["calm", "burst"]}
ADIT = "σθ,σc,σt,Wet,depth,grade\n61.3,133.3,7.77,4.44,700,light\n91.3,233.3,9.77,6.44,900,strong\n"


@pytest.fixture(scope="module")
def sweep(new_workspace):
    """Write the rows to a file and sweep. Returns the exit status and all that was printed."""
    workspace = new_workspace()

    def sweep(rows, name, *arguments):
        rows.drop(columns="source", errors="ignore").to_csv(workspace.folder / name, index=False)
        done = workspace.run("experiments.run", "-m", *QUICK, NO_CHAMPION, *arguments)
        return done.returncode, " ".join((done.stdout + done.stderr).split())

    return sweep


def load(task, kind, **settings):
    return Datasets().load(shipped("data", kind) | settings, find_task(task))


def test_a_site_written_only_on_the_first_row_of_each_block_is_refused(sweep):
    rows = simulated_rows(160, seed=0)
    rows["site"] = rows["site"].mask(rows["site"].duplicated())
    status, said = sweep(rows, "blocks.csv", "data=file", "data.path=blocks.csv")
    assert status != 0
    assert "blank in 140 of 160 rows" in said
    assert "only on the first of its rows" in said


def test_rows_repeated_under_other_site_names_are_no_new_site(sweep):
    rows = simulated_rows(160, seed=0)
    again = rows.assign(site="other " + rows["site"], sigma_theta=rows["sigma_theta"] + 0.01)
    status, said = sweep(pd.concat([rows, again]), "twice.csv", "data=file", "data.path=twice.csv")
    assert status == 0
    assert "320 cases in 20 sites" in said
    assert re.search(r"40 sites became 20.*(simulated-\d+) \+ other \1 ", said)


def test_published_cases_with_rounded_stresses_add_nothing(sweep, published):
    rows = published.distinct[published.columns].round({"sigma_theta": 0, "sigma_c": 0})
    status, said = sweep(rows, "retold.csv", "data=published", "data.extra=retold.csv")
    assert status == 0
    assert "320 cases in 43 sites" in said
    assert "320 of your 320 rows retell published cases" in said


def test_a_file_that_bridges_published_sites_is_announced(sweep, published):
    rows = published.distinct.drop_duplicates("site")[published.columns][:8]
    rows["sigma_theta"] *= 1.5
    status, said = sweep(rows, "bridge.csv", "data=published", "data.extra=bridge.csv")
    assert status == 0
    assert "328 cases in 36 sites" in said
    assert re.search(r"became 1, with \d+ of the 328 cases: bridge.csv \+ zhou-01", said)


def test_only_the_design_task_on_the_published_cases_is_called_rockburst(published, write):
    adit = str(write(ADIT, "adit.csv"))
    names = {
        "rockburst": load("design", "published"),
        "rockburst-microseismic": load("microseismic", "published"),
        "rockburst-mine": load({"defaults": ["design"], "name": "mine"}, "published"),
        "rockburst-plus-adit": load(DEPTH, "published", extra=adit),
        "rockburst-adit": load(DEPTH, "file", path=adit),
    }
    assert [dataset.model_name for dataset in names.values()] == list(names)


def test_the_published_cases_lack_an_added_input(published, write):
    cases = load(DEPTH, "published", extra=str(write(ADIT))).cases.distinct
    assert (len(cases), cases["site"].nunique()) == (322, 44)
    assert cases["depth"].dropna().to_dict() == {320: 700, 321: 900}


@pytest.mark.parametrize("kind", ["published", "shallow", "simulated"])
@pytest.mark.parametrize(("task", "reason"), [(DEPTH, "no case there has depth"), (OTHER, "wet")])
def test_cases_that_cannot_serve_a_task_are_refused(kind, task, reason):
    with pytest.raises(UserError, match=f"{reason}.*data=file"):
        load(task, kind)


@pytest.mark.parametrize(
    "setting",
    [{"sheet": "A"}, {"encoding": "gbk"}, {"test_options": {"sheet": "A"}}],
)
def test_a_setting_that_could_have_no_effect_is_refused(setting):
    with pytest.raises(UserError, match=f"data.{next(iter(setting))}"):
        load("design", "simulated", **setting)


def test_a_test_file_takes_those_options_of_the_training_file_that_fit_it(write):
    train, test = write(ADIT.replace("σc", "X"), "train.csv"), write(ADIT, "test.csv")
    dataset = load("design", "file", path=str(train), test=str(test), columns={"sigma_c": "X"})
    assert dataset.test.measured.values[:, 1].tolist() == [133.3, 233.3]
