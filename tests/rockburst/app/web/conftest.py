import shutil
from dataclasses import dataclass

import pytest

NAME = "rockburst-demo"


@dataclass
class Registry:
    """A real registry, whose versions are copies of the champion's folder."""

    workspace: object
    source: str
    uri = f"models:/{NAME}@champion"

    def promote(self, damaged=False):
        from mlflow import MlflowClient

        from experiments.tracking.store import Store

        Store.open(create=True)
        client = MlflowClient(self.workspace.uri)
        if not client.search_registered_models():
            client.create_registered_model(NAME)
        folder = self.workspace.folder / f"version-{len(client.search_model_versions())}"
        shutil.copytree(self.source, folder)
        if damaged:
            for file in filter(lambda path: path.is_file(), folder.rglob("*")):
                file.write_bytes(b"damaged")
        version = client.create_model_version(NAME, folder.as_uri())
        client.set_registered_model_alias(NAME, "champion", version.version)

    def withdraw(self):
        from mlflow import MlflowClient

        MlflowClient(self.workspace.uri).delete_registered_model_alias(NAME, "champion")


@pytest.fixture
def registry(workspace, champion):
    return Registry(workspace, champion)
