"""Promotion's dealings with the store, before and after a sweep. `rules` makes the choice."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from mlflow.entities import Run
from mlflow.entities.model_registry import ModelVersion

from experiments.compute.schedule import Failed
from experiments.config.point import Point
from experiments.selection import rules
from experiments.selection.aliases import Registered
from experiments.selection.contest import Contest, NotRefitted
from experiments.selection.decision import Decision, Holder
from experiments.selection.load_checks import LoadChecks
from experiments.selection.ownership import reason_to_keep
from experiments.selection.ranking import SPLITS, Board, site_scores
from experiments.selection.refit import refit_point, same_directions
from experiments.selection.versions import caution_of, succession, version_of
from experiments.tracking.lookup import live_run
from experiments.tracking.runs import Results
from experiments.tracking.store import Store, task_of
from rockburst.errors import Inapplicable, MissingLibrary, UserError

ATTEMPTS = 5


def prepare_promotions(
    store: Store, points: list[Point], settings: Mapping[str, Any]
) -> list[Promotion]:
    """Prepare one promotion for each registered name, among its most honestly tested points."""
    chosen_name = settings["registry"]["name"]
    by_name: dict[str, list[Point]] = {}
    for point in sorted(points, key=lambda point: SPLITS.index(point.protocol.name)):
        if not point.protocol.leaky:
            rivals = by_name.setdefault(chosen_name or point.dataset.model_name, [])
            if not rivals or rivals[0].comparison == point.comparison:
                rivals.append(point)
    prepared = []
    for name, rivals in by_name.items():
        model = Registered(store, name)
        promotion = Promotion(model, rivals, settings["promotion"], LoadChecks(model), chosen_name)
        promotion.plan_refits()
        prepared.append(promotion)
    return prepared


@dataclass
class Promotion:
    """One registered model's part in a sweep: `plan_refits` before it, and `carry_out` after."""

    model: Registered
    points: list[Point]
    """The sweep's points that compete for the name. They share their cases and folds."""
    conditions: Mapping[str, Any]
    checks: LoadChecks
    chosen_name: str | None
    """The user's `registry.name`, which lets a name move to other cases."""
    refits: dict[str, Point | NotRefitted] = field(default_factory=dict)
    """By the number of a version, the point that refits its recipe."""

    @property
    def refit_points(self) -> list[Point]:
        """The points that the sweep must compute beside its own."""
        return [refit for refit in self.refits.values() if isinstance(refit, Point)]

    def plan_refits(self) -> None:
        """Find the points that put the champion's recipe on the sweep's cases, folds and code."""
        with self.model.store.lock("registry"):
            champion, versions = self.model.settle()
            defenders = self._defenders(champion, versions)
            if self.checks.unavailable or self._barred(versions):
                return
            for version in defenders:
                refit = self._refit(version)
                if refit:
                    self.refits[str(version.version)] = refit

    def carry_out(self, boards: list[Board], results: Results) -> Decision:
        """Choose the champion from the sweep's results, and move the aliases."""
        comparison = self.points[0].comparison
        board = next((b for b in boards if _comparison(b.entries[0].run) == comparison), None)
        if not board:
            return Decision(self.model.name, "none of its runs finished")
        # The lock holds on one machine. Across machines, a choice stands only if the champion
        # that it judged is still in place.
        with self.model.store.lock("registry"):
            for _ in range(ATTEMPTS):
                contest = self._contest(board, results)
                choice = self._decide(contest)
                judged = str(contest.champion.version) if contest.champion else None
                if self.model.aliases().get("champion") == judged:
                    return self._move_aliases(contest, choice)
        raise UserError(f"The champion of {self.model.name} keeps changing. Repeat the command.")

    def _defenders(
        self, champion: ModelVersion | None, versions: list[ModelVersion]
    ) -> list[ModelVersion]:
        """List the champion and, if it is damaged or deleted, the best version that is not."""
        defenders = []
        for version in succession(champion, versions):
            damaged = self.checks.check(version).status == "damaged"
            if version is champion or not damaged:
                defenders.append(version)
            if not damaged:
                break
        return defenders

    def _barred(self, versions: list[ModelVersion]) -> str | None:
        """Say why no run of this sweep may take the name, if there is a reason."""
        doubt = next((point.doubt for point in self.points if point.doubt), None)
        if doubt:
            return doubt.rstrip(".")
        if self.chosen_name:
            return None
        return reason_to_keep(self.model, versions, self.points[0])

    def _refit(self, version: ModelVersion) -> Point | NotRefitted | None:
        """Make the point that refits the version, or None if its own run is just that."""
        point = refit_point(self.model, version, self.points[0])
        if not point:
            return NotRefitted("it is no longer stored", anywhere=True)
        self.model.tag(version, caution=caution_of(point.params))  # It may lack this tag.
        try:
            point.recipe.check_installed()
            point.evaluation()
            made_with = (point.comparison, point.recipe_key, point.code)
        except (Inapplicable, UserError) as error:
            return _not_refitted(error)
        unchanged = made_with == tuple(map(version.tags.get, ("comparison", "recipe", "code")))
        own_run = self._own_run(version) if unchanged and not self.checks.damaged else None
        if own_run and same_directions(task_of(self.model.store, own_run), point):
            return None
        alike = (
            own for own in self.points + self.refit_points if own.recipe_key == point.recipe_key
        )
        return next((own for own in alike if own.recipe == point.recipe), point)

    def _own_run(self, version: ModelVersion) -> Run | None:
        """Find the version's run, if it has scores by site on the sweep's cases and folds."""
        store = self.model.store
        run = live_run(store, version.run_id)
        if run and _comparison(run) == self.points[0].comparison and site_scores(store, [run]):
            return run
        return None

    def _contest(self, board: Board, results: Results) -> Contest:
        """Gather what the rules need, with the registry as it is now."""
        champion, versions = self.model.settle()
        found = {
            str(each.version): self._own_run(each) for each in self._defenders(champion, versions)
        }
        own_runs = {number: run for number, run in found.items() if run}
        refits = {number: _refit_run(refit, results) for number, refit in self.refits.items()}
        runs = [run for run in (*own_runs.values(), *refits.values()) if isinstance(run, Run)]
        board = replace(board, sites={**board.sites, **site_scores(self.model.store, runs)})
        barred = self._barred(versions)
        return Contest(board, self.conditions, versions, champion, own_runs, refits, barred=barred)

    def _decide(self, contest: Contest) -> rules.Choice:
        """Apply the rules, and again after each load check of a model that they chose."""
        while True:
            checked = replace(
                contest, damaged=self.checks.damaged, unavailable=self.checks.unavailable
            )
            choice = rules.decide(checked)
            runs = [run for run in (choice.challenger, choice.champion) if isinstance(run, Run)]
            models = [version_of(run, contest.versions) or run for run in runs]
            if all(self.checks.check(model).status == "works" for model in models):
                return choice

    def _move_aliases(self, contest: Contest, choice: rules.Choice) -> Decision:
        """Register the chosen models, point `challenger` and `champion` at them, and report."""
        model, versions = self.model, contest.versions

        def registered(run: Run, **tags: str) -> ModelVersion:
            """Find the run's version, or make one."""
            version = version_of(run, versions)
            if not version:
                version = model.register(run, checked=self.checks.fingerprint(run), **tags)
                versions.append(version)
            return version

        challenger = None
        if choice.challenger:
            scores = {
                f"corrected_{name}": f"{value:.4f}" for name, value in choice.corrected.items()
            }
            challenger = registered(choice.challenger, **scores)
            model.set_alias("challenger", challenger)
        winner = (
            registered(choice.champion) if isinstance(choice.champion, Run) else choice.champion
        )
        promoted = winner is not None and winner is not contest.champion
        if winner is not contest.champion:
            model.promote(winner, choice.reason)
        if challenger and challenger is not winner:
            model.tag(challenger, reason=f"not promoted: {choice.reason}")
        return Decision(
            model.name,
            choice.reason,
            _holder(winner),
            promoted,
            _holder(challenger),
            choice.passed_over,
            choice.corrected,
        )


def _refit_run(refit: Point | NotRefitted, results: Results) -> Run | NotRefitted:
    """Give the run that refitted the champion's recipe, or the reason why there is none."""
    if isinstance(refit, NotRefitted):
        return refit
    result = results[refit]
    return result if isinstance(result, Run) else _not_refitted(result)


def _not_refitted(cause: Exception | Failed) -> NotRefitted:
    """Record why the champion was not refitted, and whether it would fail on any machine.

    Only a recipe that does not suit the cases would fail on any machine.
    """
    reason = cause.reason if isinstance(cause, Failed) else str(cause)
    anywhere = isinstance(cause, Inapplicable) and not isinstance(cause, MissingLibrary)
    return NotRefitted(reason.rstrip("."), anywhere)


def _comparison(run: Run) -> str | None:
    """Give the hash that runs on the same cases and folds share, if the run has it."""
    return run.data.tags.get("comparison")


def _holder(version: ModelVersion | None) -> Holder | None:
    """Summarise a registered version by its number, run id and model name, if it exists."""
    if not version:
        return None
    return Holder(str(version.version), version.run_id or "", version.tags.get("model", ""))
