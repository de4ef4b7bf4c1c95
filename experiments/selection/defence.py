"""How a champion meets a sweep: its scores on the sweep's folds, and who carries its recipe on."""

from dataclasses import dataclass, replace

from mlflow.entities import Run
from mlflow.entities.model_registry import ModelVersion

from experiments.config.point import Point
from experiments.selection.aliases import is_of
from experiments.selection.candidates import Candidates, RunPoint
from experiments.selection.eligibility import objection
from experiments.selection.lookup import live_run, run_file
from experiments.selection.ranking import Entry
from experiments.selection.refit import as_cautious, code_of, stored_point
from rockburst.errors import UserError

REFITTED = "the champion's recipe was refitted on this sweep's cases, folds and code"
WORST_RERUN = 1.1
"""A rerun on the same folds may have this many times the RPS. A fix can cost a little, as one that
closes a leak does. Beyond that, the new code is more likely broken."""


@dataclass(frozen=True)
class Defence:
    holder: ModelVersion | Run
    """Who is champion unless the challenger wins: the version itself, or a refit of its recipe."""
    entry: Entry | None
    """Its scores on the sweep's folds, if there are any."""
    note: str | None = None
    flaw: str | None = None
    """Why it yields to any eligible run that is not clearly worse, if it does."""

    @property
    def rps(self) -> float:
        if self.entry:
            return self.entry.mean("rps")
        assert isinstance(self.holder, ModelVersion)
        return float(self.holder.tags["rps"])


def defend(version: ModelVersion, sweep: Candidates, like: Point, run_point: RunPoint) -> Defence:
    """`like` is a point of the sweep, which gives the cases, the folds and the least caution."""
    as_stored = _as_stored(version, sweep, like)
    if not (stored := stored_point(sweep.model, version, like)):
        return _not_refitted(as_stored, "it is no longer stored")
    point = as_cautious(stored, like.recipe.caution)
    if point is not stored:
        as_stored = replace(as_stored, flaw="it was made with looser caution")
    try:
        made_with = version.tags["recipe"], version.tags.get("code")
        if as_stored.entry and made_with == (point.recipe_key, code_of(point)):
            return _over_seeds(as_stored, sweep)
        point = next((p for p in sweep.points.values() if _alike(p, point)), point)
        refit = run_point(point)
    except UserError as error:  # such as a class that is no longer installed
        refit = str(error).rstrip(".")
    if isinstance(refit, str):
        return _not_refitted(as_stored, refit)
    if is_of(version, refit):
        return _over_seeds(as_stored, sweep)

    sweep.points[point.key] = point
    refitted = _over_seeds(Defence(refit, Entry([refit]), REFITTED), sweep)
    why = sweep.objection(refit) or sweep.fault(refit)
    if as_stored.entry and refit.data.metrics["rps"] > WORST_RERUN * as_stored.rps:
        why = f"its RPS is {refit.data.metrics['rps']:.3f}, up from {as_stored.rps:.3f}"
    if not why:
        return refitted
    note = f"{REFITTED}, but the refit may not be promoted ({why})"
    if as_stored.entry:
        return replace(as_stored, note=note)
    flaw = as_stored.flaw or objection(refit.data.metrics, sweep.conditions)
    return Defence(version, refitted.entry, note, flaw)


def _as_stored(version: ModelVersion, sweep: Candidates, like: Point) -> Defence:
    """The version with the scores of its own run, if that had the sweep's folds."""
    store = sweep.model.store
    run = live_run(store, version.run_id)
    if not run or run.data.tags["comparison"] != like.comparison or sweep.fault(version):
        return Defence(version, None)
    if not run_file(store, run, "sites.json"):
        return Defence(version, None)
    return Defence(version, Entry([run]), flaw=objection(run.data.metrics, sweep.conditions))


def _not_refitted(as_stored: Defence, why: str) -> Defence:
    flaw = as_stored.flaw if as_stored.entry else "it has no scores on this sweep's folds"
    return replace(as_stored, note=f"the champion's recipe cannot be refitted ({why})", flaw=flaw)


def _over_seeds(defence: Defence, sweep: Candidates) -> Defence:
    """If the sweep has the same recipe, its entry stands in, which is the mean over its seeds."""
    recipe = defence.entry and defence.entry.run.data.tags["recipe"]
    same = (entry for entry in sweep.board.entries if entry.run.data.tags["recipe"] == recipe)
    return replace(defence, entry=next(same, defence.entry))


def _alike(one: Point, other: Point) -> bool:
    return (one.recipe, one.comparison) == (other.recipe, other.comparison)
