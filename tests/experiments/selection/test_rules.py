"""The registry's guarantees, over many random histories of the pure function that chooses.

The scores are simulated, and the registry is a list. `test_guarantees.py` has real stores.
"""

from collections import Counter
from functools import cache
from itertools import count

import numpy as np
import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule, run_state_machine_as_test
from mlflow.entities import LoggedModelOutput, Metric, Param, Run, RunData, RunInfo, RunOutputs
from mlflow.entities import RunTag as Tag
from mlflow.entities.model_registry import ModelVersion, ModelVersionTag

from experiments.selection.contest import Contest, NotRefitted
from experiments.selection.ranking import Board, comparable
from experiments.selection.rules import decide
from experiments.selection.versions import (
    model_uri,
    rolled_back,
    succession,
    turn,
    version_of,
    version_tags,
)

SITES = 12
RPS = {"weak": 0.17, "fair": 0.14, "its twin": 0.1395, "good": 0.11}
"""Each recipe's true RPS. Only the twins are not clearly apart."""
CODES = {"old": 1, "fixed": 1.05, "broken": 1.2}
"""What each edition of the code multiplies the RPS by."""
NO_CONDITIONS = {"confidence": 0.8, "at_least": {}, "at_most": {}}
SITE_SCORES = {}


@cache
def run_of(recipe, risk=0.2, folds=0, cases=0, code="old", attempt=0, protocol="site", gain=0.05):
    """A finished run, whose RPS is `gain` below the baseline's. Its noise is seeded."""
    noise = np.random.default_rng([list(RPS).index(recipe), folds, cases]).normal(0, 0.004, SITES)
    by_site = (RPS[recipe] + np.linspace(-0.03, 0.03, SITES) + noise) * CODES[code]
    baseline = by_site - noise + gain
    run_id = f"{recipe} {risk} {folds} {cases} {code} {attempt} {protocol} {gain}"
    SITE_SCORES[run_id] = {
        **{"site": range(SITES), "tests": [5] * SITES, "accuracy": 1 - by_site},
        **{"rps": by_site, "frequency_rps": baseline},
    }
    metrics = {"rps": by_site.mean(), "accuracy": 0.5, "frequency_rps": baseline.mean()}
    metrics |= {f"is {each}": float(each == recipe) for each in RPS}  # for conditions to fail
    params = {"seed": 0, "protocol": protocol, "caution.risk": risk, "caution.level": 0.9}
    tags = {"model": recipe, "recipe": f"{recipe} {risk}", "code": code, "grades": "4"}
    tags |= {"dataset": "mine", "data_hash": str(cases), "comparison": f"{cases} {folds}"}
    data = RunData(
        [Metric(name, value, 0, 0) for name, value in metrics.items()],
        [Param(name, str(value)) for name, value in params.items()],
        [Tag(*pair) for pair in tags.items()],
    )
    info = RunInfo(run_id, "0", "", "FINISHED", 0, 0, "active")
    return Run(info, data, run_outputs=RunOutputs([LoggedModelOutput(run_id, 0)]))


def board_of(*runs):
    (entries,) = comparable(runs)
    return Board.from_site_scores(entries, SITE_SCORES)


class Registry(RuleBasedStateMachine):
    def __init__(self, reasons):
        super().__init__()
        self.versions, self.runs, self.damaged, self.champion = [], {}, {}, None
        self.reasons, self.numbers = reasons, count(1)

    @rule(
        recipes=st.sets(st.sampled_from(list(RPS)), min_size=1, max_size=2),
        risks=st.sampled_from([[0.2], [0.2], [0.2], [0.1], [0.1, 0.2]]),
        folds=st.integers(0, 1),
        cases=st.sampled_from([0, 0, 0, 1]),
        code=st.sampled_from(["old", "old", "fixed", "broken"]),
        fails=st.sampled_from([False, False, True]),
        machine=st.sampled_from(["sound"] * 6 + ["cannot load", "cannot fit"]),
    )
    def sweep(self, recipes, risks, folds, cases, code, fails, machine):
        runs = [self.fit(each, risk, folds, cases, code) for each in recipes for risk in risks]
        before = self.champion
        working = next(filter(self.works, succession(before, self.versions)), None)
        own_runs, refits = {}, {}
        for version in filter(None, [before, working]):
            own = self.runs[version.source]
            if own.data.tags["comparison"] == runs[0].data.tags["comparison"]:
                own_runs[version.version] = own
            refit = self.fit(version.tags["model"], self.risk(version), folds, cases, code)
            refits[version.version] = (
                NotRefitted("no library") if machine == "cannot fit" else refit
            )
        lacking = {working.source: "no library"} if working and machine == "cannot load" else {}
        conditions = NO_CONDITIONS | {"at_most": {}}
        if fails and working:
            conditions["at_most"] = {f"is {working.tags['model']}": 0}
        choice = decide(
            Contest(
                *(board_of(*runs), conditions, self.versions, before),
                *(own_runs, refits, self.damaged, lacking),
            )
        )
        self.reasons[choice.reason] += 1
        self.register(choice.challenger)
        self.crown(self.register(choice.champion))
        after, said = self.champion, choice.reason

        if lacking:
            assert after is before and not choice.challenger, f"7: an alias moved: {said}"
            assert "no library" in said
            return
        assert self.works(after) if after else not working, f"1: no working champion: {said}"
        if not before and len(risks) > 1 and not working:
            assert not after, f"8: a ranking chose the risk: {said}"
        if not working:
            return
        new, old = after.tags, working.tags
        assert new["caution"] == old["caution"], f"8: the caution changed: {said}"
        assert RPS[new["model"]] <= RPS[old["model"]] + 0.001 or "broken" in old["code"], (
            f"2: a clearly worse model took the title: {said}"
        )
        if working is not before:
            return
        same_folds = before.version in own_runs
        changed = (old["code"], old["data_hash"]) != (code, str(cases))
        if new["recipe"] == old["recipe"] and not changed:
            assert after is before, f"8: other folds alone made a new champion: {said}"
        if machine == "cannot fit":
            assert same_folds or after is before, f"7: the champion went undefended: {said}"
            return
        if not choice.challenger or any(map(rolled_back, self.versions)):
            return
        challenger = choice.challenger.data
        competes = challenger.params["caution.risk"] == str(self.risk(before))
        lead = RPS[old["model"]] * min(CODES[code], CODES[old["code"]]) - challenger.metrics["rps"]
        if competes and lead > 0.01:
            assert new["model"] == challenger.tags["model"], f"a clearly better model lost: {said}"
        if competes and fails and lead > 0.002:
            assert after is not before, f"3: a champion that fails a condition stayed: {said}"
        worse = same_folds and CODES[code] > 1.1 * CODES[old["code"]]
        if changed and not fails and not worse:
            assert (new["code"], new["data_hash"]) == (code, str(cases)), f"4: no refit: {said}"
        if worse and new["recipe"] == old["recipe"]:
            assert after is before, f"4: broken code replaced the champion: {said}"

    @precondition(lambda self: self.champion)
    @rule(what=st.sampled_from(["files", "version", "alias", "rollback"]))
    def lose_the_champion(self, what):
        lost, self.champion = self.champion, None
        earlier = [v for v in self.versions if turn(v) and v is not lost and self.works(v)]
        earlier = [version for version in earlier if not rolled_back(version)]
        if what == "files":
            self.damaged[lost.source], self.champion = "its files are gone", lost
        elif what == "version":
            self.versions = [version for version in self.versions if version is not lost]
        elif what == "rollback" and earlier:
            lost.tags["rolled_back"] = "true"
            self.crown(max(earlier, key=turn))

    @precondition(lambda self: any(map(self.works, self.versions)))
    @rule()
    def promote_the_latest_by_hand(self):
        self.crown(next(filter(self.works, reversed(self.versions))))

    def fit(self, *circumstances):
        """A run whose model was damaged is logged again."""
        runs = (run_of(*circumstances, attempt) for attempt in count())
        return next(run for run in runs if model_uri(run) not in self.damaged)

    def register(self, model):
        if not isinstance(model, Run):
            return model
        if not version_of(model, self.versions):
            tags = [ModelVersionTag(*pair) for pair in version_tags(model).items()]
            number, uri = str(next(self.numbers)), model_uri(model)
            self.versions.append(ModelVersion("mine", number, 0, source=uri, tags=tags))
            self.runs[uri] = model
        return version_of(model, self.versions)

    def crown(self, version):
        if version and version is not self.champion:
            version.tags.update(turn=str(1 + max(map(turn, self.versions))), rolled_back="false")
        self.champion = version

    def works(self, version):
        return version.source not in self.damaged

    def risk(self, version):
        return float(self.runs[version.source].data.params["caution.risk"])


def test_the_guarantees_hold_in_many_histories_that_reach_every_outcome():
    reasons = Counter()

    @seed(0)
    def registry():
        return Registry(reasons)

    run_state_machine_as_test(
        registry,
        settings=settings(
            max_examples=100,
            stateful_step_count=14,
            deadline=None,
            database=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        ),
    )
    outcomes = [
        *("there was no champion", "was the best that works", "no run is eligible"),
        *("cannot be loaded on this machine", "cannot be refitted on this machine"),
        *(
            "that choice is yours",
            "The champion stays, although",
            "a sweep never changes that",
            "the two cannot be compared",
        ),
        *("the cases have changed", "libraries have changed", "its model no longer works"),
        *("may not be promoted (its RPS is", "is clearly worse", "the old champion yields"),
        *("won 100%", "won 0%", "this sweep's best eligible one"),
    ]
    assert [words for words in outcomes if not any(words in reason for reason in reasons)] == []


@pytest.mark.parametrize(
    "older_tags",
    [
        {"recipe": "another hash", "tried": ""},
        {"recipe": "another hash", "data_hash": "another hash", "plan_strong_recall": "0.9"},
    ],
)
def test_a_recipe_that_an_earlier_release_rolled_back_stays_out(older_tags):
    good, fair = run_of("good"), run_of("fair")
    tags = version_tags(good) | older_tags | {"rolled_back": "true"}
    version = ModelVersion("mine", "1", 0, tags=[ModelVersionTag(*pair) for pair in tags.items()])
    choice = decide(Contest(board_of(good, fair), NO_CONDITIONS, [version]))
    assert choice.champion is fair and choice.passed_over[0].reason == "it was rolled back"


@pytest.mark.parametrize("risks", [(0.05, 0.1, 0.2, 0.5), (0.5, 0.3)])
def test_a_tie_between_risks_promotes_none_of_them(risks):
    choice = decide(Contest(board_of(*(run_of("good", risk) for risk in risks)), NO_CONDITIONS))
    assert not choice.champion and not choice.challenger
    assert "that choice is yours" in choice.reason


@pytest.mark.parametrize(
    ("protocol", "gain", "promoted"),
    [("time", 0.01, True), ("time", 0.001, False), ("site", 0.001, True)],
)
def test_a_forecast_in_time_must_beat_the_recent_frequency_beyond_noise(protocol, gain, promoted):
    run = run_of("good", protocol=protocol, gain=gain)
    assert run.data.metrics["rps"] < run.data.metrics["frequency_rps"]
    choice = decide(Contest(board_of(run), NO_CONDITIONS))
    assert (choice.champion is run) == promoted
    assert promoted or "beyond noise" in choice.passed_over[0].reason
