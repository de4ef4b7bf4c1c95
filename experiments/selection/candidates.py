"""A sweep's runs as candidates for one registered name: which may be promoted, and which not."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from mlflow.entities import Run
from mlflow.entities.model_registry import ModelVersion

from experiments.config.point import Point
from experiments.selection.aliases import Registered, from_sweep, is_of, rolled_back
from experiments.selection.decision import PassedOver
from experiments.selection.eligibility import objection
from experiments.selection.lookup import live_run
from experiments.selection.ranking import Board, Entry
from experiments.selection.refit import code_of
from experiments.selection.trial import Verdict, try_run

RunPoint = Callable[[Point], Run | str]
"""Gives a point's finished run, computing it if need be, or says why there is none."""


@dataclass
class Candidates:
    model: Registered
    champion: ModelVersion | None
    versions: list[ModelVersion]
    board: Board
    conditions: Mapping[str, Any]
    points: dict[str, Point]
    """By key."""
    _verdicts: dict[str, Verdict] = field(default_factory=dict)

    def shortlist(self) -> tuple[list[Entry], list[PassedOver]]:
        """The eligible entries, of which the first is known to load, and those ranked above it."""
        eligible: list[Entry] = []
        passed_over = []
        for entry in self.board.entries:
            why = self.objection(entry.run) or (None if eligible else self.fault(entry.run))
            if not why:
                eligible.append(entry)
            elif not eligible:
                passed_over.append(PassedOver(entry.run.info.run_id, entry.name, why))
        return eligible, passed_over

    def point_of(self, run: Run) -> Point:
        return self.points[run.data.tags["key"]]

    def version_of(self, run: Run) -> ModelVersion | None:
        return next((v for v in reversed(self.versions) if is_of(v, run)), None)

    def objection(self, run: Run) -> str | None:
        if any(self._bans(version, run) for version in self.versions if rolled_back(version)):
            return "it was rolled back"
        return objection(run.data.metrics, self.conditions)

    def fault(self, candidate: Run | ModelVersion) -> str | None:
        """Why the model does not work, if it does not. Each is tried once."""
        model = (isinstance(candidate, Run) and self.version_of(candidate)) or candidate
        name = model.info.run_id if isinstance(model, Run) else str(model.version)
        if name not in self._verdicts:
            self._verdicts[name] = (
                try_run(self.model.store, model)
                if isinstance(model, Run)
                else self._try_version(model)
            )
        return self._verdicts[name].fault

    def register(self, run: Run, **tags: str) -> ModelVersion:
        """The version of a run that has passed its trial. It is created if there is none."""
        if version := self.version_of(run):
            return version
        tried, code = self._verdicts[run.info.run_id].fingerprint, code_of(self.point_of(run))
        self.versions.append(self.model.register(run, tried=tried, code=code, **tags))
        return self.versions[-1]

    def _try_version(self, version: ModelVersion) -> Verdict:
        """A version has worked before. If it no longer does, its point is to be logged anew."""
        fault = self.model.fault(version)
        run = fault and live_run(self.model.store, version.run_id)
        if run and is_of(version, run) and "key" in run.data.tags:
            self.model.store.client.delete_tag(run.info.run_id, "key")
        return Verdict(fault)

    def _bans(self, version: ModelVersion, run: Run) -> bool:
        """Whether rolling that version back ruled out this run."""
        if not from_sweep(version) or (self.champion and is_of(self.champion, run)):
            return False
        # Format 1 hashed recipes and cases in another way, so its versions are known by name.
        keys = ("recipe", "data_hash") if "grades" in version.tags else ("model", "dataset")
        if any(version.tags.get(key) != run.data.tags[key] for key in keys):
            return False
        # What was rolled back may be a rerun of the champion. A fix to its code is still welcome.
        rerun = self.champion and self.champion.tags.get("recipe") == run.data.tags["recipe"]
        code = code_of(self.point_of(run))
        return not rerun or version.tags.get("code", code) == code
