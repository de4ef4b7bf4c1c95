"""Showing on a logged model that it is registered."""

import json

from experiments.tracking.store import Store

VERSIONS = "mlflow.modelVersions"


def link_version(store: Store, model_id: str, name: str, version: str) -> None:
    """Set the tag that the UI reads. MLflow's server does that itself, but its client does not."""
    linked = json.loads(store.client.get_logged_model(model_id).tags.get(VERSIONS, "[]"))
    if not any((each["name"], str(each["version"])) == (name, version) for each in linked):
        tags = {VERSIONS: json.dumps([*linked, {"name": name, "version": version}])}
        store.client.set_logged_model_tags(model_id, tags)
