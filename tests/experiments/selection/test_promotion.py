import pytest

from experiments import registry
from experiments.selection.aliases import Registered
from experiments.selection.eligibility import objection
from rockburst.errors import UserError

NAME = "rockburst-demo"
BASE = (
    *("data=simulated", "data.rows=400", "protocol.repeats=1", "protocol.folds=3"),
    *("promotion.at_most.reversal=3", "promotion.at_most.plan_reversal=1"),
    "promotion.at_least.plan_strong_recall=0",
)
GOOD = "learner=lda"
LIMITS = {"at_least": {"plan_strong_recall": 0.8}, "at_most": {"reversal": 0.3}}
SOUND = {"rps": 0.12, "frequency_rps": 0.18, "plan_strong_recall": 0.8, "reversal": 0.3}


def sweep(workspace, *arguments):
    return " ".join(workspace.sweep(*arguments, base=BASE).promotion)


def holder(workspace, alias="champion"):
    return workspace.store.client.get_model_version_by_alias(NAME, alias)


def learner(workspace, alias="champion"):
    return workspace.store.client.get_run(holder(workspace, alias).run_id).data.params["learner"]


def test_a_clear_winner_takes_over_and_stays_out_once_rolled_back(workspace):
    weak = ("learner=lda", "features=m6", "features.names=[sigma_theta]")
    sweep(workspace, *weak)
    model = Registered(workspace.store, NAME)
    with pytest.raises(UserError, match="no previous champion"):
        registry.rollback(model)

    assert "is now version 2" in sweep(workspace, GOOD)
    assert {"data_hash", "rps", "corrected_rps", "reason"} <= holder(workspace).tags.keys()

    assert workspace.run("experiments.registry", "rollback").returncode == 0
    assert "it was rolled back" in sweep(workspace, GOOD)
    assert model.aliases() == {"champion": "1"}
    registry.promote(model, "2")
    assert model.aliases()["champion"] == "2"


def test_noise_does_not_change_the_champion_but_new_cases_refit_it(workspace):
    sweep(workspace, "learner=lr")
    first = holder(workspace)
    twin = ("learner=lr", "learner.lr.params.C=0.9,1.1")
    assert "the champion stays version 1" in sweep(workspace, *twin)
    assert holder(workspace, "challenger").tags["reason"].startswith("not promoted")

    assert "refitted on the new cases or folds" in sweep(workspace, "learner=nb", "protocol.seed=1")
    assert holder(workspace).run_id != first.run_id
    assert (learner(workspace), learner(workspace, "challenger")) == ("lr", "nb")

    assert "Give registry.name" in sweep(workspace, GOOD, "data.seed=1")
    assert "tested at new sites" in sweep(workspace, GOOD, "protocol=rock")
    sweep(workspace, "learner=lr", "data.seed=1", f"registry.name={NAME}")
    assert holder(workspace).tags["data_hash"] != first.tags["data_hash"]


def test_leaky_and_useless_runs_are_never_promoted(workspace):
    assert "leaky" in sweep(workspace, GOOD, "protocol=paper")
    (leaky,) = workspace.store.search("params.protocol = 'paper'")
    with pytest.raises(UserError, match="leaky"):
        registry.promote_run(Registered(workspace.store, NAME), leaky)
    useless = ("learner=knn", "learner.knn.params.n_neighbors=1", "features.names=[sigma_t]")
    assert "no better than forecasting" in sweep(workspace, *useless)
    assert not workspace.store.client.search_registered_models()


def test_a_leader_that_reverses_is_passed_over_for_a_run_that_does_not(workspace):
    stunted = "learner.monotone_boosting.params.n_estimators=5"
    said = sweep(workspace, "learner=rf,monotone_boosting", stunted, "promotion.at_most.reversal=0")
    assert "passed over rf/none/none/m1: its reversal is" in said
    assert learner(workspace) == "monotone_boosting"


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"rps": 0.18}, "no better than"),
        ({"plan_strong_recall": 0.79}, "plan_strong_recall is 0.790, below"),
        ({"reversal": 0.31}, "reversal is 0.310, above"),
    ],
)
def test_each_condition_gives_its_reason(change, words):
    assert objection(SOUND, LIMITS) is None
    assert words in objection(SOUND | change, LIMITS)
