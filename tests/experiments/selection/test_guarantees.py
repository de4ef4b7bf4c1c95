"""The registry's guarantees, after random sequences of what users do to a real store."""

import shutil

import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    precondition,
    rule,
    run_state_machine_as_test,
)

from experiments.config.provenance import forget_sources
from experiments.selection.versions import rolled_back
from rockburst.cases.simulated import simulated_rows
from rockburst.errors import UserError
from rockburst.store.loading import open_model
from rockburst.task.loading import shipped_task
from tests.experiments.selection.conftest import User

# Each is clearly better than the one before it, on any folds of the mine's cases.
FEATURES = ("[sigma_theta]", "[stress_ratio]", "[stress_ratio,wet]")
LEARNER = """
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

class Own(LinearDiscriminantAnalysis):
    edition = {}
"""
qualities, picks = st.integers(0, len(FEATURES) - 1), st.integers(0, 11)


class Registry(RuleBasedStateMachine):
    def __init__(self, workspace, empty_database, code):
        super().__init__()
        self.patch, self.folder, self.code = pytest.MonkeyPatch(), workspace.folder, code
        shutil.copy(empty_database, self.folder)
        workspace.enter(self.patch)
        self.user, self.edition = User(workspace, "rockburst-cases"), 0
        self.made = {}
        """By run id: the quality, caution level and circumstances of each run that was seen."""
        self.ever_rolled_back = False
        self.write_code()

    def teardown(self):
        self.patch.undo()

    @initialize(quality=qualities, level=st.sampled_from([0.9, 0.5]))
    def first_sweep(self, quality, level):
        self.sweep(quality, level, folds=0, rows=300, new_code=False)

    @rule(
        quality=qualities,
        level=st.sampled_from([0.9, 0.9, 0.5]),
        folds=st.integers(0, 1),
        rows=st.sampled_from([300, 280]),
        new_code=st.booleans(),
    )
    def sweep(self, quality, level, folds, rows, new_code):
        if new_code:
            self.edition = 1 - self.edition
            self.write_code()
        before, working = self.user.holder() if self.made else None, self.working()
        now = (rows, self.edition)
        said = self.run_sweep(simulated_rows(300, seed=0)[:rows], quality, level, folds)
        self.note_runs(now)
        if not (champion := self.user.holder()):
            assert not working and "it was rolled back" in said
            return
        held = self.made[champion.run_id]

        assert self.works(champion), "1: the champion loads and answers"
        defenders = [v for v in working if before and v.version == before.version] or working
        defenders = [v for v in defenders if self.made[v.run_id]["level"] == held["level"]]
        best = max((self.made[v.run_id]["quality"] for v in self.alike(defenders)), default=0)
        assert held["quality"] >= best, f"2: a clearly worse model took the title: {said}"
        if before and any(v.version == before.version for v in working):
            had = self.made[before.run_id]
            assert held["level"] == had["level"], f"8: the caution changed: {said}"
            assert held != had or champion.version == before.version, f"8: nothing changed: {said}"
        if not self.ever_rolled_back:
            if held["level"] == level:
                assert held["quality"] >= quality, f"a clearly better model lost: {said}"
            assert held["circumstances"] == now, f"4: the recipe was not rerun: {said}"
        marked = self.user.model.store.search("tags.champion LIKE '%'")
        assert {run.info.run_id for run in marked} <= {champion.run_id}

    @precondition(lambda self: self.working())
    @rule()
    def sweep_another_mine(self):
        said = self.run_sweep(simulated_rows(300, seed=1), quality=2, level=0.9, folds=0)
        champion = self.user.holder()
        assert champion.run_id in self.made, f"5: the name moved to other cases: {said}"
        assert self.works(champion)

    @precondition(lambda self: self.user.holder() and self.user.folder(self.user.holder()).exists())
    @rule()
    def sweep_where_the_champion_does_not_load(self):
        aliases = self.user.model.aliases()
        with self.user.unloadable(self.user.holder()):
            said = self.run_sweep(simulated_rows(300, seed=0), quality=2, level=0.9, folds=0)
        assert self.user.model.aliases() == aliases, f"7: an alias moved: {said}"

    @rule()
    def roll_back(self):
        try:
            self.user.registry("rollback")
        except SystemExit as refusal:
            assert "no previous champion" in str(refusal)
        else:
            self.ever_rolled_back = True
            assert self.works(self.user.holder())

    @precondition(lambda self: self.user.model.versions())
    @rule(pick=picks)
    def promote_by_hand(self, pick):
        version = self.version(pick)
        try:
            self.user.registry("promote", version.version)
        except SystemExit:
            assert not self.works(version)
        else:
            assert self.user.holder().version == version.version and self.works(version)

    @precondition(lambda self: self.user.holder())
    @rule(what=st.sampled_from(["version", "files", "run", "run, then gc", "alias"]))
    def delete_the_champions(self, what):
        client, champion = self.user.client, self.user.holder()
        if what == "version":
            client.delete_model_version(self.user.name, champion.version)
        elif what == "files":
            self.user.delete_files(champion)
        elif what == "alias":
            client.delete_registered_model_alias(self.user.name, "champion")
        elif self.user.model.store.runs([champion.run_id]):
            client.delete_run(champion.run_id)
        if what == "run, then gc":
            self.user.collect_garbage()

    def run_sweep(self, rows, quality, level, folds):
        """6: whatever came before, it ends without an error."""
        task = shipped_task()
        grades = rows["grade"].map(dict(enumerate(task.grade_names)))
        table = rows[[*task.input_names, "site"]].assign(grade=grades)
        table.to_csv(self.folder / "cases.csv", index=False)
        return self.user.sweep(
            *("learner=lda", "learner.lda._target_=editions.Own", f"caution.level={level}"),
            *(f"features.names={FEATURES[quality]}", f"protocol.seed={folds}"),
            cases=("data=file", "data.path=cases.csv", "protocol.repeats=1", "protocol.folds=3"),
        )

    def write_code(self):
        self.code.write_text(LEARNER.format(self.edition), "utf-8")
        forget_sources()

    def note_runs(self, circumstances):
        store = self.user.model.store
        for version in self.user.model.versions().values():
            if version.run_id not in self.made:
                (run,) = store.runs([version.run_id])
                recipe = store.read_json(run, "recipe.json")
                self.made[version.run_id] = {
                    "quality": FEATURES.index(f"[{','.join(recipe['members'][0]['features'])}]"),
                    "level": recipe["caution"]["level"],
                    "circumstances": circumstances,
                }

    def alike(self, versions):
        """Scores on other cases say little, so they count only if all have the same."""
        return versions if len({version.tags["data_hash"] for version in versions}) == 1 else []

    def version(self, pick):
        versions = list(self.user.model.versions().values())
        return versions[pick % len(versions)]

    def working(self):
        versions = self.user.model.versions().values()
        return [v for v in versions if not rolled_back(v) and self.user.folder(v).exists()]

    def works(self, version):
        try:
            model = open_model(f"models:/{self.user.name}/{version.version}").model
        except UserError:
            return False
        return len(model.predict(simulated_rows(3, seed=0)[list(model.task.input_names)])) == 3


def test_the_guarantees_hold_whatever_users_do(
    new_workspace, empty_database, tmp_path, monkeypatch
):
    monkeypatch.syspath_prepend(tmp_path)

    @seed(0)
    def registry():
        return Registry(new_workspace(), empty_database, tmp_path / "editions.py")

    run_state_machine_as_test(
        registry,
        settings=settings(
            max_examples=3,
            stateful_step_count=10,
            deadline=None,
            database=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        ),
    )
