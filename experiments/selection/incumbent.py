"""The model that the challenger must beat: a registered version, or a refit of its recipe."""

from dataclasses import dataclass

from mlflow.entities import Run
from mlflow.entities.model_registry import ModelVersion

from experiments.selection.contest import Contest, NotRefitted
from experiments.selection.eligibility import objection, objection_in_time
from experiments.selection.ranking import Entry
from experiments.selection.versions import RunOrVersion, caution_of, version_tags

WORST_REFIT = 1.1
"""A refit on the same folds may have this many times the RPS. A fix can cost a little, as one that
closes a leak does. Beyond that, the new code is more likely broken."""
CHANGES = {
    "data_hash": "the cases have changed",
    "protocol": "it is now tested under another protocol",
    "code": "the code or its libraries have changed",
}
"""By a version's tag, what it means when a refit has another value. Other folds are no change."""


@dataclass(frozen=True)
class Incumbent:
    """The model that is champion after the sweep, unless the challenger beats it."""

    model: RunOrVersion
    entry: Entry | None
    """Its scores on the sweep's folds, if there are any."""
    caution: str | None
    note: str | None = None
    """What the user is told about its refit."""
    flaw: str | None = None
    """Why it yields to any eligible run that is not clearly worse, if it does."""

    @property
    def rps(self) -> float:
        """Its RPS on the sweep's folds, or else the one that was recorded."""
        if self.entry:
            return self.entry.mean("rps")
        assert isinstance(self.model, ModelVersion)
        return float(self.model.tags["rps"])


def incumbent_for(contest: Contest, version: ModelVersion) -> Incumbent:
    """Choose between a version and its refit. The refit replaces it only if something changed."""
    refit = contest.refits.get(str(version.version))
    own_run = None if contest.damage(version) else contest.own_runs.get(str(version.version))
    if not isinstance(refit, Run):
        return _without_refit(contest, version, own_run, refit)

    entry = _entry_of(contest, refit)
    changes = _changes(contest, version, refit)
    if not changes:
        return _version_scored_by(contest, version, entry)
    note = f"the champion's recipe was refitted because {' and '.join(changes)}"
    if own_run and refit.data.metrics["rps"] > WORST_REFIT * own_run.data.metrics["rps"]:
        before, after = own_run.data.metrics["rps"], refit.data.metrics["rps"]
        refusal = f"its RPS is {after:.3f}, up from {before:.3f}"
        note = f"{note}, but the refit may not be promoted ({refusal})"
        return _version_scored_by(contest, version, Entry([own_run]), note)
    fault = contest.objection(refit) or objection_in_time(contest.board.joined(entry), [entry])
    if not fault:
        return Incumbent(refit, entry, caution_of(refit.data.params), note)
    # The refit's scores stand for the version, as today's checks may find what older ones missed.
    note = f"{note}, but the refit may not be promoted ({fault})"
    return _version_scored_by(contest, version, entry, note)


def _without_refit(
    contest: Contest, version: ModelVersion, own_run: Run | None, failure: NotRefitted | None
) -> Incumbent:
    """Make the version the model to beat, where no refit was needed or none could be made."""
    note = None
    if failure:
        where = "" if failure.anywhere else " on this machine"
        note = f"the champion's recipe cannot be refitted{where} ({failure.reason})"
    if own_run:
        return _version_scored_by(contest, version, _entry_of(contest, own_run), note)
    flaw = "it has no scores on this sweep's folds" if failure and failure.anywhere else None
    note = note or "the champion changed while this sweep ran"
    return Incumbent(version, None, version.tags.get("caution"), note, flaw)


def _version_scored_by(
    contest: Contest, version: ModelVersion, entry: Entry, note: str | None = None
) -> Incumbent:
    """Make the version the model to beat, judged by this leaderboard entry's scores."""
    flaw = objection(entry.run.data.metrics, contest.conditions, strict=False)
    return Incumbent(version, entry, caution_of(entry.run.data.params), note, flaw)


def _changes(contest: Contest, version: ModelVersion, refit: Run) -> list[str]:
    """List, in words, what makes the refit another model than the version."""
    if contest.damage(version):
        return ["its model no longer works"]
    tags = version_tags(refit)
    changes = [words for tag, words in CHANGES.items() if version.tags.get(tag) != tags[tag]]
    if not changes and version.tags["recipe"] != tags["recipe"]:
        return ["the formulas of its features have changed"]
    return changes


def _entry_of(contest: Contest, run: Run) -> Entry:
    """Find the leaderboard entry with this run's recipe, or make one of the run alone.

    The leaderboard's entry is preferred because it is the mean over the recipe's seeds.
    """
    for entry in contest.board.entries:
        if entry.run.data.tags["recipe"] == run.data.tags["recipe"]:
            return entry
    return Entry([run])
