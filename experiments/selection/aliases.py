"""One registered model: its versions, and the moves of its aliases.

Tags are written before an alias moves, so an interruption leaves a champion that works and a
history that `rollback` can follow.
"""

from dataclasses import dataclass

from mlflow.entities import Run
from mlflow.entities.model_registry import ModelVersion
from mlflow.exceptions import MlflowException

from experiments.tracking.store import Store, already_there, model_of

HISTORY = 200


@dataclass(frozen=True)
class Registered:
    store: Store
    name: str

    def aliases(self) -> dict[str, str]:
        try:
            aliases = self.store.client.get_registered_model(self.name).aliases
        except MlflowException as error:
            if error.error_code != "RESOURCE_DOES_NOT_EXIST":
                raise
            return {}
        return {alias: str(version) for alias, version in aliases.items()}

    def versions(self) -> dict[str, ModelVersion]:
        found = self.store.client.search_model_versions(f"name = {self.name!r}")
        return {str(each.version): each for each in sorted(found, key=lambda v: int(v.version))}

    def version_of(self, run: Run) -> str | None:
        versions = self.versions().items()
        return next((number for number, each in versions if each.run_id == run.info.run_id), None)

    def register(self, run: Run, tags: dict[str, str]) -> str:
        """The version of this run, which is created if there is none."""
        if known := self.version_of(run):
            return known
        with already_there():
            self.store.client.create_registered_model(self.name)
        copied = {key: run.data.tags[key] for key in ("model", "recipe", "dataset", "data_hash")}
        scores: dict[str, str] = {
            name: f"{run.data.metrics[name]:.4f}"
            for name in ("rps", "accuracy", "qwk", "plan_strong_recall", "range_coverage")
            if name in run.data.metrics
        }
        tags = {**copied, "protocol": run.data.params["protocol"], **scores, **tags}
        model_id = model_of(run)
        version = self.store.client.create_model_version(
            self.name, f"models:/{model_id}", run.info.run_id, tags, model_id=model_id
        )
        return str(version.version)

    def tag(self, version: str, **tags: str) -> None:
        for key, value in tags.items():
            self.store.client.set_model_version_tag(self.name, version, key, value)

    def point(self, alias: str, version: str) -> None:
        self.store.client.set_registered_model_alias(self.name, alias, version)

    def crown(self, version: str, former: str | None, reason: str) -> None:
        before = [former, *_replaced(self.versions()[former])] if former else []
        self.tag(version, reason=reason, replaced=" ".join(before[:HISTORY]), rolled_back="false")
        self.point("champion", version)

    def predecessor(self, version: str) -> str | None:
        """The latest champion before this one that was not itself rolled back."""
        versions = self.versions()
        for earlier in _replaced(versions[version]):
            if earlier != version and earlier in versions and not rolled_back(versions[earlier]):
                return earlier
        return None


def _replaced(version: ModelVersion) -> list[str]:
    """The champions before it, latest first. Each lists them all, as any may be deleted."""
    return version.tags.get("replaced", "").split()


def rolled_back(version: ModelVersion) -> bool:
    return version.tags.get("rolled_back") == "true"
