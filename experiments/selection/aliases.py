"""One registered model: its versions, and the moves of its aliases.

A move of `champion` is one write. What follows from it is written afterwards by `settle`, which
also precedes every move, and so catches up with an interruption or a move in MLflow's UI.
"""

from dataclasses import dataclass
from functools import partial

from mlflow.entities import Run
from mlflow.entities.model_registry import ModelVersion

from experiments.selection import descriptions
from experiments.selection.lookup import existing, live_run
from experiments.selection.trial import try_model
from experiments.tracking.models import link_version
from experiments.tracking.store import Store, already_there, every_page, model_of

COPIED_TAGS = ("model", "recipe", "comparison", "dataset", "data_hash", "grades")
COPIED_SCORES = ("rps", "accuracy", "qwk", "plan_covers", "plan_over_by_two", "range_coverage")


@dataclass(frozen=True)
class Registered:
    store: Store
    name: str

    def aliases(self) -> dict[str, str]:
        model = existing(self.store.client.get_registered_model, self.name)
        return {alias: str(version) for alias, version in model.aliases.items()} if model else {}

    def versions(self) -> dict[str, ModelVersion]:
        """By number, oldest first."""
        search = self.store.client.search_model_versions
        found = every_page(partial(search, f"name = {self.name!r}"))
        return {str(each.version): each for each in sorted(found, key=lambda v: int(v.version))}

    def location(self, version: ModelVersion) -> str:
        """The artifact URI of the version's files."""
        return self.store.client.get_model_version_download_uri(self.name, version.version)

    def fault(self, version: ModelVersion) -> str | None:
        """Why the version does not work, if it does not. Unchanged files are tried only once."""
        verdict = try_model(self.store, self.location(version), version.tags.get("tried"))
        if not verdict.fault:
            self.tag(version, tried=verdict.fingerprint)
        return verdict.fault

    def register(self, run: Run, **tags: str) -> ModelVersion:
        """A new version of the run's model."""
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
            {**facts(run), **tags},
            description=descriptions.of_version(run),
            model_id=model_id,
        )
        link_version(self.store, model_id, self.name, str(version.version))
        return version

    def tag(self, version: ModelVersion, **tags: str) -> None:
        for key, value in tags.items():
            if version.tags.get(key) != value:
                self.store.client.set_model_version_tag(self.name, version.version, key, value)
                version.tags[key] = value

    def point(self, alias: str, version: ModelVersion | None) -> None:
        if version:
            self.store.client.set_registered_model_alias(self.name, alias, version.version)
        else:
            self.store.client.delete_registered_model_alias(self.name, alias)

    def promote(self, version: ModelVersion, reason: str) -> None:
        self.tag(version, reason=reason, rolled_back="false")
        self.point("champion", version)
        self.settle()

    def settle(self) -> tuple[ModelVersion | None, list[ModelVersion]]:
        """Bring the tags into line with the alias. Return the champion, and all the versions."""
        versions = self.versions()
        champion = versions.get(self.aliases().get("champion", ""))
        for version in versions.values():
            run = not from_sweep(version) and live_run(self.store, version.run_id)
            if run and "comparison" in run.data.tags:  # registered with MLflow's own commands
                self.tag(version, **facts(run))
        if champion:
            last = max(
                (turn(each) for each in versions.values() if each is not champion), default=0
            )
            if turn(champion) <= last:
                self.tag(champion, turn=str(last + 1))
        self._mark_run(champion.run_id if champion else None)
        return champion, list(versions.values())

    def _mark_run(self, run_id: str | None) -> None:
        """A run's tag `champion` lists the registered names whose champion it is."""
        client = self.store.client
        marked = {run.info.run_id: run for run in self.store.search("tags.champion LIKE '%'")}
        if run_id and run_id not in marked and (run := live_run(self.store, run_id)):
            marked[run_id] = run
        for each, run in marked.items():
            before = set(filter(None, run.data.tags.get("champion", "").split(", ")))
            after = before | {self.name} if each == run_id else before - {self.name}
            if after != before and after:
                client.set_tag(each, "champion", ", ".join(sorted(after)))
            elif after != before:
                client.delete_tag(each, "champion")


def registered_names(store: Store) -> list[str]:
    return [model.name for model in every_page(store.client.search_registered_models)]


def facts(run: Run) -> dict[str, str]:
    """What a version keeps of its run, which may be deleted later."""
    metrics = run.data.metrics
    return {
        **{key: value for key, value in run.data.tags.items() if key in COPIED_TAGS},
        "protocol": run.data.params["protocol"],
        **{name: f"{metrics[name]:.4f}" for name in COPIED_SCORES if name in metrics},
    }


def from_sweep(version: ModelVersion) -> bool:
    return {"recipe", "data_hash", "rps"} <= version.tags.keys()


def is_of(version: ModelVersion, run: Run) -> bool:
    """Whether the version is the model that the run has now."""
    return version.source == f"models:/{model_of(run)}"


def rolled_back(version: ModelVersion) -> bool:
    return version.tags.get("rolled_back") == "true"


def turn(version: ModelVersion) -> int:
    """1 for the first champion, more for each later one, and 0 for a version that never was."""
    tags = version.tags
    # In format 1, a champion listed those before it.
    return int(tags.get("turn", len(tags["replaced"].split()) + 1 if "replaced" in tags else 0))
