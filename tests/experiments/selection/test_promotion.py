"""The registry's guarantees, one sequence of commands at a time."""

import json
import sys

import mlflow.pyfunc
import numpy as np
import pandas as pd
import pytest

from experiments.config.provenance import forget_sources
from experiments.tracking.store import task_of
from rockburst.cases.simulated import simulated_rows
from tests.experiments.selection.conftest import FAIR, GOOD, NAME, WEAK


def model_name(user):
    return user.holder().tags["model"]


def answers(user):
    model = mlflow.pyfunc.load_model(f"models:/{user.name}@champion")
    return len(model.predict(model.input_example)) == len(model.input_example)


def marked(user):
    return {run.info.run_id for run in user.model.store.search(f"tags.champion = '{user.name}'")}


def test_a_clear_winner_takes_over_and_stays_out_once_rolled_back(user):
    user.sweep(*WEAK)
    with pytest.raises(SystemExit, match="no previous champion"):
        user.registry("rollback")

    assert "is now version 2" in user.sweep(*GOOD)
    assert {"data_hash", "rps", "corrected_rps", "reason"} <= user.holder().tags.keys()
    assert marked(user) == {user.holder().run_id}

    assert "version 1 again, in place of 2" in user.registry("rollback")
    assert marked(user) == {user.holder().run_id}
    assert "it was rolled back" in user.sweep(*GOOD)
    assert user.model.aliases() == {"champion": "1"}

    user.registry("promote", 2)
    assert "version 2 @champion" in user.registry("show")
    assert marked(user) == {user.holder().run_id}


def test_mlflows_pages_describe_the_champion_and_call_it_registered(user):
    user.sweep(*GOOD)
    version, run = user.holder(), user.run()
    assert f"RPS {run.data.metrics['rps']:.3f}" in version.description
    assert "Simulated" in version.description and "too high" in version.description
    assert "rockburst predict" in user.client.get_registered_model(NAME).description
    logged = user.client.get_logged_model(run.outputs.model_outputs[0].model_id)
    assert json.loads(logged.tags["mlflow.modelVersions"]) == [{"name": NAME, "version": "1"}]


def test_noise_does_not_change_the_champion_nor_do_new_folds_but_new_cases_refit_it(user):
    user.sweep("learner=lr")
    first = user.holder()
    assert "stays version 1" in user.sweep("learner=lr", "learner.lr.params.C=0.9,1.1")
    assert user.holder("challenger").tags["reason"].startswith("not promoted")

    assert "the champion stays version 1" in user.sweep(*WEAK, "protocol.seed=1")

    more = ("data.rows=310", f"registry.name={NAME}")
    assert "was refitted because the cases have changed;" in user.sweep(*WEAK, *more)
    assert user.holder().run_id != first.run_id
    assert user.holder().tags["recipe"] == first.tags["recipe"]
    assert not task_of(user.model.store, user.run())["sigma_c"].optional
    versions = user.model.versions().keys()
    assert "the champion stays" in user.sweep(*WEAK, *more)
    assert user.model.versions().keys() == versions

    assert "Give registry.name" in user.sweep(*GOOD, "data.seed=1")
    assert "tested at new sites" in user.sweep(*GOOD, "data.rows=310", "protocol=rock")
    user.sweep("learner=lr", "data.seed=1", f"registry.name={NAME}")
    assert user.holder().tags["data_hash"] != first.tags["data_hash"]


def test_leaky_useless_and_reversing_runs_are_never_promoted(user):
    assert "leaky" in user.sweep(*GOOD, "protocol=paper")
    (leaky,) = user.model.store.search("params.protocol = 'paper'")
    with pytest.raises(SystemExit, match="leaky"):
        user.registry("promote", "--run", leaky.info.run_id)
    useless = ("learner=knn", "learner.knn.params.n_neighbors=1", "features.names=[sigma_t]")
    assert "no better than forecasting" in user.sweep(*useless)
    assert "its plan_strong_recall is" in user.sweep(
        *WEAK, "promotion.at_least.plan_strong_recall=1"
    )
    assert not user.client.search_registered_models()

    stunted = "learner.monotone_boosting.params.n_estimators=5"
    said = user.sweep("learner=rf,monotone_boosting", stunted, "promotion.at_most.reversal=0")
    assert "passed over rf/none/none/m1: its reversal is" in said
    assert user.run().data.params["learner"] == "monotone_boosting"


def test_rolling_back_a_refit_does_not_open_the_door_to_a_weak_model(user):
    user.sweep(*GOOD)
    more = ("data.rows=310", f"registry.name={NAME}")
    assert "is now version 3" in user.sweep(*WEAK, *more)
    user.registry("rollback")
    assert "the champion stays version 1" in user.sweep(*WEAK, *more, "protocol.seed=2")


def test_a_champion_that_misses_a_condition_yields_only_to_one_not_clearly_worse(user):
    user.sweep(*GOOD)
    limit = f"+promotion.at_most.accuracy={user.run().data.metrics['accuracy'] - 0.001}"
    assert "the challenger is clearly worse" in user.sweep(*WEAK, limit)
    assert user.model.aliases()["champion"] == "1"

    user.registry("promote", 2)
    limit = f"+promotion.at_least.accuracy={user.run().data.metrics['accuracy'] + 0.001}"
    assert "the old champion yields" in user.sweep(*FAIR, limit, "promotion.confidence=0.9999")


def test_a_champion_is_replaced_if_it_reverses_along_an_input_that_has_since_got_a_direction(
    user, published
):
    user.name, cases = "rockburst", ("data=published", "protocol.repeats=1", "workers=1")
    limits = ("promotion.at_most.reversal=0.3", "promotion.at_most.plan_reversal=0.15")
    undirected = [f"task.inputs.{name}.falling=false" for name in ("sigma_c", "sigma_t")]
    assert "is now version 1" in user.sweep("learner=lda", *undirected, *limits, cases=cases)
    said = user.sweep("learner=ordinal_logit", "promotion.confidence=0.9999", *limits, cases=cases)
    assert "is now version 2: the old champion yields, as its" in said and "reversal" in said


def test_trying_a_risk_or_a_level_changes_nothing_for_engineers_until_it_is_chosen_by_hand(user):
    assert "that choice is yours" in user.sweep(*FAIR, "caution.risk=0.1,0.2")
    assert not user.client.search_registered_models()

    user.sweep(*FAIR)
    assert "the champion stays version 1" in user.sweep(*FAIR, "caution.risk=0.1,0.2")
    assert "a sweep never changes that" in user.sweep(*FAIR, "caution.level=0.95")
    assert "a sweep never changes that" in user.sweep(*GOOD, "caution.risk=0.1")
    assert user.holder().version == 1

    assert "with caution.risk=0.1" in user.registry("promote")
    user.sweep(*GOOD)
    assert user.run().data.params["caution.risk"] == "0.1"


def test_a_champion_that_this_machine_cannot_load_moves_no_alias(user):
    user.sweep(*WEAK)
    user.sweep(*GOOD)
    aliases = user.model.aliases()
    with user.unloadable(user.holder()):
        said = user.sweep(*FAIR)
    assert "no alias moved, because version 2 cannot be loaded on this machine" in said
    assert "Upgrade rockburst" in said and user.model.aliases() == aliases

    with user.unloadable(user.model.versions()["1"]):
        for command in (["rollback"], ["promote", 1]):
            with pytest.raises(SystemExit, match="version 1 cannot be loaded on this machine"):
                user.registry(*command)
    assert user.model.aliases() == aliases


OWN = """
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

class Own(LinearDiscriminantAnalysis):
    def predict_proba(self, values):
        probabilities = super().predict_proba(values)
        return (1 - {doubt}) * probabilities + {doubt} / probabilities.shape[1]
"""


def test_the_champions_recipe_on_newer_code_replaces_it_and_a_lost_class_fails_no_sweep(
    user, workspace, monkeypatch
):
    def sweep_with(doubt, comment=""):
        module.write_text(comment + OWN.format(doubt=doubt), "utf-8")
        forget_sources()
        return user.sweep(*GOOD, "learner.lda._target_=doubting.Own")

    monkeypatch.syspath_prepend(workspace.folder)
    module = workspace.folder / "doubting.py"
    sweep_with(0)
    assert "stays version 1" in sweep_with(0, comment="# It computes what it did before.")
    assert "is now version 2: the champion's recipe was refitted because the code" in sweep_with(
        0.02
    )
    assert "stays version 2" in sweep_with(0.6)

    forget_sources()
    module.unlink()
    monkeypatch.delitem(sys.modules, "doubting", raising=False)
    said = user.sweep(*WEAK, "protocol.seed=1")
    assert "cannot be refitted on this machine" in said and "stays version 2" in said
    assert "stays version 2" in user.sweep(*GOOD, "protocol.seed=1")
    user.registry("promote")
    assert user.run().data.params["protocol.seed"] == "1"


def test_a_name_does_not_move_to_another_mines_cases(user, workspace, published):
    def add(mine, rows):
        (workspace.folder / mine).mkdir()
        grades = rows["grade"].map(dict(enumerate(published.task.grade_names)))
        table = rows[list(published.task.input_names)].assign(grade=grades, site=mine)
        table.to_csv(workspace.folder / mine / "cases.csv", index=False)
        cases = ("protocol.repeats=1", "protocol.folds=3", "workers=1")
        return user.sweep("learner=lr", f"data.extra={mine}/cases.csv", cases=cases)

    user.name, rows = "rockburst-plus-cases", simulated_rows(60, seed=5)
    add("a", rows[:20])
    assert "only 0 of the champion's 20 own cases" in add("b", rows[30:])
    assert "is now version 2" in add("more", rows[:30])


def test_a_two_grade_task_is_promoted_and_keeps_its_name_from_a_task_that_lacks_its_inputs(user):
    rows = simulated_rows(200, seed=0)
    table = {"load": rows["sigma_theta"] / rows["sigma_c"], "energy": rows["wet"]}
    table |= {"burst": np.where(rows["grade"] > 1, "yes", "no"), "site": rows["site"]}
    pd.DataFrame(table).to_csv("mine.csv", index=False)
    task = ("task=table", "task.target=burst", "task.grades=[no,yes]", "learner=lda")
    cases = ("data=file", "data.path=mine.csv", "protocol.repeats=1", "protocol.folds=3")

    assert "is now version 1" in user.sweep(*task, "task.inputs=[load,energy]", cases=cases)
    assert "uses energy, which this task lacks" in user.sweep(
        *task, "task.inputs=[load]", cases=cases
    )
    (row,) = json.loads(user.type("experiments.leaderboard", "--format", "json"))
    assert 0 < row["plan_yes_recall"] <= 1


def test_a_champion_whose_run_was_collected_is_still_defended(user):
    user.sweep(*GOOD)
    name = model_name(user)
    user.client.delete_run(user.holder().run_id)
    user.collect_garbage()
    user.sweep(*WEAK, "protocol.seed=1")
    assert model_name(user) == name and answers(user)
    assert "Give registry.name" in user.sweep(*GOOD, "data.seed=1")


@pytest.mark.parametrize("harm", ["deleted", "damaged"])
def test_a_champion_whose_files_are_lost_is_fitted_again(user, harm):
    user.sweep(*GOOD)
    name = model_name(user)
    if harm == "deleted":
        user.delete_files(user.holder())
    else:
        (card := user.folder(user.holder()) / "data" / "model" / "card.json").unlink()
        card.write_text("{", "utf-8")
    assert "version 1 was the champion, but" in user.sweep(*GOOD if harm == "damaged" else WEAK)
    assert model_name(user) == name and answers(user)


def test_a_deleted_champion_is_followed_by_the_best_version_that_is_left(user):
    user.sweep(*FAIR)
    user.sweep(*GOOD)
    user.client.delete_model_version(NAME, "2")
    assert "the champion is version 1 again" in user.registry("rollback")

    user.sweep(*GOOD)
    user.client.delete_model_version(NAME, user.holder().version)
    user.sweep(*WEAK)
    assert user.model.aliases()["champion"] == "1"
    assert marked(user) == {user.holder().run_id}


def test_a_version_made_with_mlflows_own_commands_is_judged_like_any_other(user):
    user.sweep(*WEAK)
    user.sweep(*GOOD, "+promotion.at_least.accuracy=1.1")
    (run,) = (
        each
        for each in user.model.store.search("tags.recipe LIKE '%'")
        if "champion" not in each.data.tags
    )
    version = mlflow.register_model(f"models:/{run.outputs.model_outputs[0].model_id}", NAME)
    user.client.set_registered_model_alias(NAME, "champion", version.version)
    assert "the champion stays version 2" in user.sweep(*FAIR)
    assert marked(user) == {run.info.run_id}

    foreign = user.client.create_model_version(NAME, str(user.folder(user.holder()).parent))
    user.client.set_registered_model_alias(NAME, "champion", foreign.version)
    assert "did not come from a sweep" in user.sweep(*FAIR)
    assert user.model.aliases()["champion"] == "2"


def test_the_last_of_many_registered_names_is_found(user):
    user.sweep(*GOOD)
    client = user.client
    for number in range(101):
        client.create_registered_model(f"mine-{number}")
    assert "version 1 @challenger @champion" in user.registry("show")
    assert "the champion is version 1" in user.registry("promote", "--name", NAME)


def test_past_sweeps_are_listed_with_the_ids_that_other_commands_take(user):
    user.sweep(*WEAK)
    user.sweep(*GOOD, "features=m1,raw")
    latest, first = json.loads(user.type("experiments.leaderboard", "--sweeps", "--format", "json"))
    assert (latest["runs"], first["runs"]) == (2, 1) and "features=m1,raw" in latest["arguments"]
    assert first["sweep"] in user.type("experiments.leaderboard", "--sweeps")
    rows = user.type("experiments.leaderboard", "--sweep", first["sweep"], "--format", "json")
    assert [row["run_id"] for row in json.loads(rows)] == [user.model.versions()["1"].run_id]
