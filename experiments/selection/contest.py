"""All that is known when a champion is chosen, as plain values."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from mlflow.entities import Run
from mlflow.entities.model_registry import ModelVersion

from experiments.selection.eligibility import objection
from experiments.selection.ranking import Board
from experiments.selection.versions import RunOrVersion, from_sweep, model_uri, rolled_back
from experiments.tracking.old_runs import identifying_tags


@dataclass(frozen=True)
class NotRefitted:
    """Why a version's recipe has no run on the sweep's cases and folds."""

    reason: str
    anywhere: bool = False
    """Whether the same would happen on any machine, and on another day."""


@dataclass(frozen=True)
class Contest:
    """A sweep's runs against the versions of one registered model."""

    board: Board
    """The sweep's runs. Its `sites` also has the site scores of `own_runs` and `refits`."""
    conditions: Mapping[str, Any]
    """The config's section `promotion`."""
    versions: list[ModelVersion] = field(default_factory=list)
    champion: ModelVersion | None = None
    """One of `versions`."""
    own_runs: Mapping[str, Run] = field(default_factory=dict)
    """By the number of a version, the run that made it, if that had the sweep's cases and folds."""
    refits: Mapping[str, Run | NotRefitted] = field(default_factory=dict)
    """By the number of a version, its recipe's run on the sweep's cases, folds and code."""
    damaged: Mapping[str, str] = field(default_factory=dict)
    """By model URI, why a model would not work on any machine."""
    unavailable: Mapping[str, str] = field(default_factory=dict)
    """By model URI, what this machine lacks to load a model."""
    barred: str | None = None
    """Why no run of this sweep may take the name, if there is a reason."""

    def damage(self, model: RunOrVersion) -> str | None:
        """Say why the model does not work, if it is known not to."""
        return self.damaged.get(model_uri(model))

    def objection(self, run: Run) -> str | None:
        """Say why the run may not be promoted, if there is a reason."""
        if any(self._rules_out(version, run) for version in self.versions if rolled_back(version)):
            return "it was rolled back"
        return objection(run.data.metrics, self.conditions) or self.damage(run)

    def _rules_out(self, version: ModelVersion, run: Run) -> bool:
        """Say whether rolling that version back also ruled out this run."""
        champion, tags = self.champion, run.data.tags
        if not from_sweep(version) or (champion and champion.source == model_uri(run)):
            return False
        if any(version.tags.get(key) != tags[key] for key in identifying_tags(version)):
            return False
        recipe_tag = identifying_tags(champion)[0] if champion else ""
        if champion and champion.tags.get(recipe_tag) == tags[recipe_tag]:
            # A refit of the champion was rolled back. A later fix to its code is still welcome.
            return version.tags.get("code") in (None, tags["code"])
        return True
