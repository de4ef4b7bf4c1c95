"""What the tags of a registered model's versions say. Nothing here reads the store."""

from collections.abc import Mapping

from mlflow.entities import Run
from mlflow.entities.model_registry import ModelVersion

from experiments.tracking.store import model_of

COPIED_TAGS = ("model", "recipe", "code", "comparison", "dataset", "data_hash", "grades")
COPIED_SCORES = (
    *("rps", "accuracy", "qwk", "plan_covers", "plan_over_by_two", "range_coverage"),
    *("hit_rate", "false_alarm_rate"),
)

type RunOrVersion = Run | ModelVersion


def version_tags(run: Run) -> dict[str, str]:
    """List what a version keeps of its run, since the run may be deleted later."""
    metrics = run.data.metrics
    caution = {"caution": caution_of(run.data.params)} if "caution.risk" in run.data.params else {}
    return {
        **{key: value for key, value in run.data.tags.items() if key in COPIED_TAGS},
        "protocol": run.data.params["protocol"],
        **caution,
        **{name: f"{metrics[name]:.4f}" for name in COPIED_SCORES if name in metrics},
    }


def caution_of(params: Mapping[str, str]) -> str:
    """Write a run's risk and level as a user would type them.

    >>> caution_of({"caution.risk": "0.1", "caution.level": "0.9"})
    'caution.risk=0.1 caution.level=0.9'
    """
    return f"caution.risk={params['caution.risk']} caution.level={params['caution.level']}"


def same_caution(version: ModelVersion, caution: str | None) -> bool:
    """Say whether the version has this caution. One that is no longer known matches any."""
    return caution is None or version.tags.get("caution", caution) == caution


def model_uri(model: RunOrVersion) -> str:
    """Give the URI of the logged model, which a run shares with its registered versions."""
    if isinstance(model, Run):
        return f"models:/{model_of(model)}"
    return model.source or ""


def version_of(run: Run, versions: list[ModelVersion]) -> ModelVersion | None:
    """Find the latest of these versions that holds the run's model."""
    return next((each for each in reversed(versions) if each.source == model_uri(run)), None)


def from_sweep(version: ModelVersion) -> bool:
    """Say whether a sweep made and scored the version's model."""
    return {"recipe", "data_hash", "rps"} <= version.tags.keys()


def rolled_back(version: ModelVersion) -> bool:
    """Say whether a rollback took the alias `champion` from this version."""
    return version.tags.get("rolled_back") == "true"


def turn(version: ModelVersion) -> int:
    """Give the version's turn as champion: 1 for the first, more for later ones, 0 for never."""
    return int(version.tags.get("turn", 0))


def latest_champion_first(versions: list[ModelVersion]) -> list[ModelVersion]:
    """List the versions that sweeps made: the champions, latest first, and then the others."""
    return sorted(filter(from_sweep, reversed(versions)), key=turn, reverse=True)


def succession(champion: ModelVersion | None, versions: list[ModelVersion]) -> list[ModelVersion]:
    """List the champion, and then the versions that would stand in if it were lost, best first.

    Those have the last champion's caution, and are ordered by their recorded RPS. The ones with
    its cases and protocol come first, since other scores cannot be compared with theirs.
    """
    ours = latest_champion_first(versions)
    if not ours:
        return []
    last = ours[0].tags

    def rank(version: ModelVersion) -> tuple[bool, bool, float]:
        other_cases = version.tags["data_hash"] != last["data_hash"]
        other_protocol = version.tags.get("protocol") != last.get("protocol")
        return other_cases, other_protocol, float(version.tags["rps"])

    substitutes = [
        version
        for version in sorted(ours, key=rank)
        if version is not champion and not rolled_back(version)
        if version.tags.get("protocol") != "paper" and same_caution(version, last.get("caution"))
    ]
    if champion and from_sweep(champion):
        return [champion, *substitutes]
    return substitutes
