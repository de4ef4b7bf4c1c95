"""One registered model: its versions, and the moves of its aliases.

A move of `champion` is one write. What follows from it is written afterwards by `settle`, which
also precedes every move, and so catches up with an interruption or a move in MLflow's UI.
"""

import json
from dataclasses import dataclass
from functools import partial

from mlflow.entities import Run
from mlflow.entities.model_registry import ModelVersion

from experiments.selection import descriptions
from experiments.selection.versions import turn, version_tags
from experiments.tracking.lookup import existing, live_run
from experiments.tracking.old_runs import current_version
from experiments.tracking.store import Store, already_there, every_page, is_scored, model_of

VERSIONS_TAG = "mlflow.modelVersions"


@dataclass(frozen=True)
class Registered:
    """A name in the model registry. It need not exist yet."""

    store: Store
    name: str

    def aliases(self) -> dict[str, str]:
        """Read the number of the version that each alias points to."""
        model = existing(self.store.client.get_registered_model, self.name)
        return {alias: str(version) for alias, version in model.aliases.items()} if model else {}

    def versions(self) -> dict[str, ModelVersion]:
        """Read the versions by their numbers, oldest first."""
        search = self.store.client.search_model_versions
        found = map(current_version, every_page(partial(search, f"name = {self.name!r}")))
        return {str(each.version): each for each in sorted(found, key=lambda v: int(v.version))}

    def location(self, version: ModelVersion) -> str:
        """Give the artifact URI of the version's files."""
        return self.store.client.get_model_version_download_uri(self.name, version.version)

    def register(self, run: Run, **tags: str) -> ModelVersion:
        """Register the run's model as a new version, with these further tags."""
        client, model_id = self.store.client, model_of(run)
        assert model_id
        if not getattr(existing(client.get_registered_model, self.name), "description", None):
            with already_there():
                client.create_registered_model(self.name)
            client.update_registered_model(self.name, descriptions.of_model(self.name))
        version = client.create_model_version(
            self.name,
            f"models:/{model_id}",
            run.info.run_id,
            {**version_tags(run), **tags},
            description=descriptions.of_version(run),
            model_id=model_id,
        )
        self._link(model_id, str(version.version))
        return version

    def tag(self, version: ModelVersion, **tags: str) -> None:
        """Set those of these tags that the version does not have yet."""
        for key, value in tags.items():
            if version.tags.get(key) != value:
                self.store.client.set_model_version_tag(self.name, version.version, key, value)
                version.tags[key] = value

    def set_alias(self, alias: str, version: ModelVersion | None) -> None:
        """Point the alias to this version, or delete it."""
        if version:
            self.store.client.set_registered_model_alias(self.name, alias, version.version)
        else:
            self.store.client.delete_registered_model_alias(self.name, alias)

    def promote(self, version: ModelVersion | None, reason: str) -> None:
        """Make this version the champion, or leave the name without one."""
        if version:
            self.tag(version, reason=reason, rolled_back="false")
        self.set_alias("champion", version)
        self.settle()

    def settle(self) -> tuple[ModelVersion | None, list[ModelVersion]]:
        """Bring the tags into line with the alias. Return the champion, and all the versions."""
        versions = self.versions()
        champion = versions.get(self.aliases().get("champion", ""))
        for version in versions.values():
            if "caution" not in version.tags:  # as when MLflow's own commands registered it
                run = live_run(self.store, version.run_id)
                if run and is_scored(run) and model_of(run):
                    self.tag(version, **version_tags(run))
        if champion:
            last = max(
                (turn(each) for each in versions.values() if each is not champion), default=0
            )
            if turn(champion) <= last:
                self.tag(champion, turn=str(last + 1))
        self._mark_run(champion.run_id if champion else None)
        return champion, list(versions.values())

    def _link(self, model_id: str, number: str) -> None:
        """Tag a logged model as registered, for the UI. MLflow's server does so, but no client."""
        client = self.store.client
        linked = json.loads(client.get_logged_model(model_id).tags.get(VERSIONS_TAG, "[]"))
        if (self.name, number) not in [(each["name"], str(each["version"])) for each in linked]:
            linked.append({"name": self.name, "version": number})
            client.set_logged_model_tags(model_id, {VERSIONS_TAG: json.dumps(linked)})

    def _mark_run(self, run_id: str | None) -> None:
        """Add this registered name to the run's tag `champion`, and take it from all others.

        A run's tag `champion` lists the registered names whose champion it is.
        """
        client = self.store.client
        marked = {run.info.run_id: run for run in self.store.search("tags.champion LIKE '%'")}
        champions_run = live_run(self.store, run_id) if run_id not in marked else None
        if champions_run:
            marked[champions_run.info.run_id] = champions_run
        for each, run in marked.items():
            before = set(filter(None, run.data.tags.get("champion", "").split(", ")))
            after = before | {self.name} if each == run_id else before - {self.name}
            if after != before and after:
                client.set_tag(each, "champion", ", ".join(sorted(after)))
            elif after != before:
                client.delete_tag(each, "champion")


def registered_names(store: Store) -> list[str]:
    """List the names of all the store's registered models."""
    return [model.name for model in every_page(store.client.search_registered_models)]
