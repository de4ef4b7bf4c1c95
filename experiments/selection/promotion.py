"""After a sweep: name a challenger, and decide whether it takes the champion's place."""

from collections.abc import Callable
from dataclasses import dataclass, field

from mlflow.entities import Run

from experiments.config.options import Config
from experiments.selection.aliases import Registered, rolled_back
from experiments.selection.eligibility import fault, objection
from experiments.selection.ranking import Bootstrap, Entry
from experiments.tracking.store import Store
from rockburst.cases.table import CASE
from rockburst.errors import UserError

Refit = Callable[[Run, Run], Run | str]
"""Runs the first run's recipe on the second's cases and folds, or says why it cannot."""
PASSED_OVER_SHOWN = 5
ATTEMPTS = 5


def promote(store: Store, boards: list[Bootstrap], settings: Config, refit: Refit) -> list[str]:
    """Promote within each registered name, on its most honest board, and say what happened."""
    chosen = settings["registry"]["name"]
    contests: dict[str, Bootstrap] = {}
    for board in boards:
        run = board.entries[0].run
        if run.data.params["protocol"] != "paper":
            contests.setdefault(chosen or run.data.tags["registered_name"], board)
    if not contests:
        why = "runs under protocol=paper are leaky" if boards else "no run finished"
        return [f"Nothing was promoted: {why}."]
    with store.lock("registry"):
        return [
            f"{name}: {line}"
            for name, board in contests.items()
            for line in _Contest(
                Registered(store, name), board, settings["promotion"], refit, bool(chosen)
            ).hold()
        ]


@dataclass
class _Contest:
    model: Registered
    board: Bootstrap
    limits: Config
    refit: Refit
    named: bool
    """Whether the user chose the registered name."""
    lines: list[str] = field(default_factory=list)

    def hold(self) -> list[str]:
        # The lock holds on one machine. Across machines, a decision stands only if the champion
        # that it judged is still in place.
        for _ in range(ATTEMPTS):
            self.lines = []
            if self._decide(self.model.aliases().get("champion")):
                return self.lines
        raise UserError(f"The champion of {self.model.name} keeps changing. Repeat the command.")

    def _decide(self, champion: str | None) -> bool:
        """Whether the registry is now as this sweep would leave it."""
        reigning = self._run_of(champion) if champion else None
        if reigning and (bar := self._bar(reigning)):
            self.lines.append(f"no alias moved: {bar}.")
            return True
        eligible = self._eligible()
        if not eligible:
            self.lines.append("no alias moved: no run is eligible.")
            return True
        best, corrected = eligible[0], self.board.corrected(eligible)
        challenger = self._register(best.run, corrected)
        self.model.point("challenger", challenger)
        self.lines.append(f"the challenger is version {challenger}, {best.name}.")
        winner, reason = self._judge(eligible, reigning)
        if self.model.aliases().get("champion") != champion:
            return False
        version = challenger if winner is best.run else self._register(winner)
        if version != champion:
            self.model.crown(version, champion, reason)
        if version != challenger:
            self.model.tag(challenger, reason=f"not promoted: {reason}")
        verb = "stays" if version == champion else "is now"
        self.lines.append(f"the champion {verb} version {version}: {reason}.")
        return self.model.aliases().get("champion") == version

    def _judge(self, eligible: list[Entry], reigning: Run | None) -> tuple[Run, str]:
        best = eligible[0].run
        if not reigning:
            return best, "there was no champion"
        if reigning.info.run_id == best.info.run_id:
            return best, "it is this sweep's best eligible run"
        holder, moved = reigning, not _same(reigning, best, "comparison")
        if moved:
            refitted = self.refit(reigning, best)
            bar = refitted if isinstance(refitted, str) else self._unfit(refitted)
            if bar or isinstance(refitted, str):
                return best, f"on the new cases or folds, the old champion's recipe fails: {bar}"
            holder = refitted
        rival = next((e for e in self.board.entries if _same(e.run, holder, "recipe")), None)
        board = self.board
        if not rival:
            rival = Entry([holder])
            board = Bootstrap.of(self.model.store, [*eligible, rival])
        share, needed = board.wins(eligible, rival), self.limits["confidence"]
        reason = f"the challenger won {share:.0%} of the bootstrap draws, and needed {needed:.0%}"
        if share >= needed and rival is not eligible[0]:
            return best, reason
        if moved:
            reason = f"the champion's recipe was refitted on the new cases or folds, where {reason}"
        return holder, reason

    def _eligible(self) -> list[Entry]:
        """The entries that meet the conditions, of which the first is known to load."""
        eligible: list[Entry] = []
        passed_over = []
        barred = self._barred()
        for entry in self.board.entries:
            why = self._unfit(entry.run, barred, load=not eligible)
            if not why:
                eligible.append(entry)
            elif not eligible:
                passed_over.append(f"passed over {entry.name}: {why}.")
        self.lines += passed_over[:PASSED_OVER_SHOWN]
        if more := len(passed_over[PASSED_OVER_SHOWN:]):
            self.lines.append(f"passed over {more} more.")
        return eligible

    def _barred(self) -> set[tuple[str, str]]:
        versions = filter(rolled_back, self.model.versions().values())
        return {(version.tags["recipe"], version.tags["data_hash"]) for version in versions}

    def _unfit(
        self, run: Run, barred: set[tuple[str, str]] | None = None, load: bool = True
    ) -> str | None:
        tags = run.data.tags
        if (tags["recipe"], tags["data_hash"]) in (self._barred() if barred is None else barred):
            return "it was rolled back"
        if why := objection(run.data.metrics, self.limits):
            return why
        if not load or self.model.version_of(run):
            return None
        return fault(self.model.store, run)

    def _bar(self, reigning: Run) -> str | None:
        """Why this sweep may not challenge the champion at all, if there is a reason."""
        new = self.board.entries[0].run
        if self.named:
            return None
        if (reigning.data.params["protocol"], new.data.params["protocol"]) == ("site", "rock"):
            return "the champion was tested at new sites, and these runs were not"
        if _same(reigning, new, "data_hash"):
            return None
        before, after = (
            set(self.model.store.read_table(run, "cases.json")[CASE].itertuples(index=False))
            for run in (reigning, new)
        )
        if 2 * len(before & after) < len(before):
            return (
                f"only {len(before & after)} of the champion's {len(before)} cases are among "
                f"these. Give registry.name={self.model.name} to move the name, or choose another"
            )
        return None

    def _run_of(self, version: str) -> Run:
        run_id = self.model.versions()[version].run_id
        run = self.model.store.client.get_run(run_id) if run_id else None
        if not run or "comparison" not in run.data.tags:
            raise UserError(
                f"The champion of {self.model.name} did not come from a sweep, so nothing can be "
                "compared with it. Choose another registry.name."
            )
        return run

    def _register(self, run: Run, corrected: dict[str, float] | None = None) -> str:
        tags = {f"corrected_{name}": f"{value:.4f}" for name, value in (corrected or {}).items()}
        return self.model.register(run, {"reason": "registered by a sweep", **tags})


def _same(one: Run, other: Run, tag: str) -> bool:
    return one.data.tags[tag] == other.data.tags[tag]
