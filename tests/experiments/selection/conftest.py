import json
import runpy
import shutil
import signal
import sys
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from io import StringIO

import pytest

from experiments.selection.aliases import Registered
from experiments.tracking.store import Store
from rockburst.store.relocation import local_folder
from tests.conftest import Workspace

NAME = "rockburst-demo"
CASES = ("data=simulated", "data.rows=300", "protocol.repeats=1", "protocol.folds=3", "workers=1")
ANY_REVERSAL = ("promotion.at_most.reversal=3", "promotion.at_most.plan_reversal=1")
# On those cases, GOOD is clearly better than FAIR, and FAIR than WEAK.
GOOD = ("learner=lda",)
FAIR = ("learner=lda", "features.names=[stress_ratio]")
WEAK = ("learner=lda", "features.names=[sigma_theta]")


@dataclass
class User:
    """Types commands in the current folder. They run in this process, to share its imports."""

    workspace: Workspace
    name: str = NAME

    def type(self, module, *arguments):
        handler = signal.getsignal(signal.SIGTERM)
        with pytest.MonkeyPatch.context() as patch, redirect_stdout(StringIO()) as output:
            patch.setattr(sys, "argv", [module, *map(str, arguments)])
            patch.delitem(sys.modules, module, raising=False)
            try:
                runpy.run_module(module, run_name="__main__", alter_sys=True)
            except SystemExit as end:
                if end.code:
                    raise
            finally:
                signal.signal(signal.SIGTERM, handler)
        return " ".join(output.getvalue().split())

    def sweep(self, *arguments, cases=CASES):
        given = {argument.partition("=")[0] for argument in arguments}
        usual = [each for each in (*cases, *ANY_REVERSAL) if each.partition("=")[0] not in given]
        return self.type("experiments.run", *usual, *arguments)

    def registry(self, *arguments):
        return self.type("experiments.registry", *arguments)

    def collect_garbage(self):
        done = self.workspace.run("mlflow", "gc", "--backend-store-uri", self.workspace.uri)
        assert done.returncode == 0, done.stderr

    @property
    def model(self):
        return Registered(Store.open(), self.name)

    @property
    def client(self):
        return Store.open().client

    def holder(self, alias="champion"):
        model = self.model
        return model.versions().get(model.aliases().get(alias))

    def run(self, alias="champion"):
        return self.client.get_run(self.holder(alias).run_id)

    def folder(self, version):
        return local_folder(self.model.location(version))

    def delete_files(self, version):
        shutil.rmtree(self.folder(version), ignore_errors=True)

    @contextmanager
    def unloadable(self, version):
        """For a while, the version is as if a colleague had stored it with a later release."""
        card = self.folder(version) / "data" / "model" / "card.json"
        whole = card.read_bytes()
        card.write_text(json.dumps(json.loads(whole) | {"format": 99}), "utf-8")
        try:
            yield
        finally:
            card.write_bytes(whole)


@pytest.fixture(scope="session")
def empty_database(new_workspace):
    """Copying it takes less than making its tables."""
    with pytest.MonkeyPatch.context() as patch:
        workspace = new_workspace().enter(patch)
        Store.open(create=True)
    return workspace.folder / "mlflow.db"


@pytest.fixture
def user(workspace, empty_database):
    shutil.copy(empty_database, workspace.folder)
    return User(workspace)
