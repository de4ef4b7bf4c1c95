"""After a sweep: name a challenger, and decide who is champion. See docs/promotion.md."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from mlflow.entities import Run
from mlflow.entities.model_registry import ModelVersion

from experiments.config.point import Point
from experiments.selection.aliases import Registered, from_sweep, rolled_back, turn
from experiments.selection.candidates import Candidates, RunPoint
from experiments.selection.contest import challenger_wins
from experiments.selection.decision import Decision, Holder
from experiments.selection.defence import Defence, defend
from experiments.selection.ownership import reason_to_keep
from experiments.selection.ranking import Board, Entry
from experiments.tracking.store import Store
from rockburst.errors import UserError

ATTEMPTS = 5
NO_CHAMPION = "there was no champion"
SAME_TEST = ("data_hash", "protocol")


def decide(
    store: Store,
    boards: list[Board],
    points: list[Point],
    settings: Mapping[str, Any],
    run_point: RunPoint,
) -> list[Decision]:
    """Hold one contest for each registered name, among its most honestly tested runs."""
    chosen = settings["registry"]["name"]
    contests: dict[str, Board] = {}
    for board in boards:
        run = board.entries[0].run
        if run.data.params["protocol"] != "paper":
            contests.setdefault(chosen or run.data.tags["registered_name"], board)
    if not contests:
        reason = "runs under protocol=paper are leaky" if boards else "no run finished"
        return [Decision(None, reason)]

    def hold(model: Registered, board: Board) -> Decision:
        # The lock holds on one machine. Across machines, a decision stands only if the champion
        # that it judged is still in place.
        for _ in range(ATTEMPTS):
            by_key = {point.key: point for point in points}
            sweep = Candidates(model, *model.settle(), board, settings["promotion"], by_key)
            if decision := _Contest(sweep, run_point, named=bool(chosen)).hold():
                return decision
        raise UserError(f"The champion of {model.name} keeps changing. Repeat the command.")

    with store.lock("registry"):
        return [hold(Registered(store, name), board) for name, board in contests.items()]


@dataclass(frozen=True)
class _Contest:
    sweep: Candidates
    run_point: RunPoint
    named: bool
    """Whether the user chose the registered name."""

    def hold(self) -> Decision | None:
        """The decision, once it is carried out. None if another machine moved the alias first."""
        sweep, model, champion = self.sweep, self.sweep.model, self.sweep.champion
        ours = sorted(filter(from_sweep, reversed(sweep.versions)), key=turn, reverse=True)
        if champion and not ours:
            reason = "its champion did not come from a sweep. Choose another registry.name"
            return Decision(model.name, reason, _holder(champion))
        standing, loss = self._standing(ours)
        like = sweep.point_of(sweep.board.entries[0].run)
        barred = None if self.named else reason_to_keep(model, ours, like)
        eligible, passed_over = ([], []) if barred else sweep.shortlist()
        challenger = self._name_challenger(eligible) if eligible else None

        defence = None
        if eligible or (loss and not barred):
            defence = self._defence(standing, sweep.point_of(eligible[0].run) if eligible else like)
        winner, verdict = self._judge(eligible, defence)
        winner = sweep.register(winner) if isinstance(winner, Run) else winner or standing
        reason = "; ".join(filter(None, [loss, barred or verdict])) or NO_CHAMPION

        if winner is not champion:
            if model.aliases().get("champion") != (champion and str(champion.version)):
                return None
            if winner:
                model.promote(winner, reason)
            else:
                model.point("champion", None)
                model.settle()
        if challenger and challenger is not winner:
            model.tag(challenger, reason=f"not promoted: {reason}")
        promoted = winner is not None and winner is not champion
        return Decision(
            model.name, reason, _holder(winner), promoted, _holder(challenger), passed_over
        )

    def _standing(self, ours: list[ModelVersion]) -> tuple[ModelVersion | None, str | None]:
        """The champion if it works. Otherwise the best version that does, and what happened."""
        champion, loss = self.sweep.champion, NO_CHAMPION
        if not ours:
            return None, None
        if champion:
            foreign = not from_sweep(champion) and "it did not come from a sweep"
            if not (fault := foreign or self.sweep.fault(champion)):
                return champion, None
            loss = f"version {champion.version} was the champion, but {fault}"
        best = self._best_working(ours)
        return best, f"{loss}; version {best.version} was the best that works" if best else loss

    def _best_working(self, ours: list[ModelVersion]) -> ModelVersion | None:
        """By their recorded RPS, and first those with the last champion's cases and protocol."""

        def rank(version: ModelVersion) -> tuple:
            other = [version.tags.get(key) != ours[0].tags.get(key) for key in SAME_TEST]
            return *other, float(version.tags["rps"])

        allowed = (v for v in ours if not rolled_back(v) and v.tags.get("protocol") != "paper")
        return next((v for v in sorted(allowed, key=rank) if not self.sweep.fault(v)), None)

    def _name_challenger(self, eligible: list[Entry]) -> ModelVersion:
        corrected = self.sweep.board.corrected(eligible)
        tags = {f"corrected_{name}": f"{value:.4f}" for name, value in corrected.items()}
        version = self.sweep.register(eligible[0].run, **tags)
        self.sweep.model.point("challenger", version)
        return version

    def _defence(self, standing: ModelVersion | None, like: Point) -> Defence | None:
        """The better of the working version and, if the champion is broken, its recipe refitted."""
        champion = self.sweep.champion
        defences = [defend(standing, self.sweep, like, self.run_point)] if standing else []
        if champion and champion is not standing and from_sweep(champion):
            mended = defend(champion, self.sweep, like, self.run_point)
            defences += [mended] if mended.holder is not champion else []
        return min(defences, key=lambda defence: defence.rps, default=None)

    def _judge(
        self, eligible: list[Entry], defence: Defence | None
    ) -> tuple[Run | ModelVersion | None, str | None]:
        if not eligible:
            if defence and isinstance(defence.holder, Run):
                return defence.holder, defence.note
            return None, "no run is eligible"
        if not defence:
            return eligible[0].run, None
        board = self.sweep.board
        if defence.entry and defence.entry not in board.entries:
            board = board.joined(self.sweep.model.store, defence.entry)
        wins, reason = challenger_wins(
            board, eligible, defence, self.sweep.conditions["confidence"]
        )
        winner = eligible[0].run if wins else defence.holder
        return winner, "; ".join(filter(None, [defence.note, reason]))


def _holder(version: ModelVersion | None) -> Holder | None:
    if not version:
        return None
    return Holder(str(version.version), version.run_id or "", version.tags.get("model", ""))
