"""Who is champion after a sweep. This reads and writes nothing. See docs/promotion.md."""

from dataclasses import dataclass, field

import numpy as np
from mlflow.entities import Run
from mlflow.entities.model_registry import ModelVersion

from experiments.selection.contest import Contest
from experiments.selection.decision import PassedOver
from experiments.selection.eligibility import objection_in_time
from experiments.selection.incumbent import Incumbent, incumbent_for
from experiments.selection.ranking import Entry
from experiments.selection.versions import RunOrVersion, caution_of, from_sweep, succession

CLEARLY = 0.8
"""A run is clearly worse than one that beats it in this share of the bootstrap's draws."""
NO_CHAMPION = "there was no champion"
SEVERAL_CAUTIONS = (
    "this sweep tried several values of caution.risk or caution.level, and that choice is yours. "
    "Repeat it with one of each"
)
BY_HAND = "python -m experiments.registry promote"


@dataclass(frozen=True)
class Choice:
    """Where the two aliases are to point, and why."""

    champion: RunOrVersion | None
    reason: str
    challenger: Run | None = None
    """None leaves the alias `challenger` where it is."""
    corrected: dict[str, float] = field(default_factory=dict)
    """The challenger's scores, less the luck of having been chosen."""
    passed_over: list[PassedOver] = field(default_factory=list)


def decide(contest: Contest) -> Choice:
    """Choose the challenger and the champion."""
    champion = contest.champion
    if champion and not any(map(from_sweep, contest.versions)):
        reason = "its champion did not come from a sweep. Choose another registry.name"
        return Choice(champion, reason)
    if contest.unavailable:
        return Choice(champion, _what_the_machine_lacks(contest))

    working, loss = _best_working_version(contest)
    if contest.barred:
        return Choice(working, _joined(loss, contest.barred))

    incumbent = _incumbent(contest, working)
    entries = _at_one_caution(contest.board.entries, incumbent)
    if not entries:
        return Choice(working, _joined(loss, SEVERAL_CAUTIONS))

    eligible, passed_over = _shortlist(contest, entries)
    if not eligible:
        if loss and incumbent and isinstance(incumbent.model, Run):
            return Choice(incumbent.model, _joined(loss, incumbent.note), passed_over=passed_over)
        reason = "no run is eligible"
        if incumbent and incumbent.flaw:
            reason += f". The champion stays, although in this sweep {incumbent.flaw}"
        return Choice(working, _joined(loss, reason), passed_over=passed_over)

    challenger, corrected = eligible[0].run, contest.board.corrected(eligible)
    if not incumbent:
        return Choice(challenger, loss or NO_CHAMPION, challenger, corrected, passed_over)
    wins, why = _challenger_wins(contest, eligible, incumbent)
    winner = challenger if wins else incumbent.model
    return Choice(winner, _joined(loss, incumbent.note, why), challenger, corrected, passed_over)


def _what_the_machine_lacks(contest: Contest) -> str:
    """Say that no alias moved because a model cannot be loaded on this machine, and why."""
    uri, cause = next(iter(contest.unavailable.items()))
    numbers = [version.version for version in contest.versions if version.source == uri]
    model = f"version {numbers[-1]}" if numbers else "the model to be promoted"
    return f"no alias moved, because {model} cannot be loaded on this machine: {cause}"


def _best_working_version(contest: Contest) -> tuple[ModelVersion | None, str | None]:
    """Find the champion if it works, or else the best version that does and what happened."""
    champion = contest.champion
    in_line = succession(champion, contest.versions)
    working = next((version for version in in_line if not contest.damage(version)), None)
    if working is champion:
        return working, None
    loss = NO_CHAMPION
    if champion:
        fault = contest.damage(champion) if from_sweep(champion) else "it did not come from a sweep"
        loss = f"version {champion.version} was the champion, but {fault}"
    if working:
        loss = f"{loss}; version {working.version} was the best that works"
    return working, loss


def _incumbent(contest: Contest, working: ModelVersion | None) -> Incumbent | None:
    """Choose the better of the working version and, if the champion is damaged, its refit."""
    candidates = [incumbent_for(contest, working)] if working else []
    champion = contest.champion
    if champion and champion is not working and from_sweep(champion):
        mended = incumbent_for(contest, champion)
        if isinstance(mended.model, Run):
            candidates.append(mended)
    return min(candidates, key=lambda candidate: candidate.rps, default=None)


def _at_one_caution(entries: list[Entry], incumbent: Incumbent | None) -> list[Entry]:
    """If a sweep tried several risks or levels, keep only the entries with the champion's."""
    if len({_caution(entry) for entry in entries}) == 1:
        return entries
    return [entry for entry in entries if incumbent and _caution(entry) == incumbent.caution]


def _shortlist(contest: Contest, entries: list[Entry]) -> tuple[list[Entry], list[PassedOver]]:
    """Split entries into the eligible ones, best first, and those that rank above them all."""
    objections = {entry: contest.objection(entry.run) for entry in entries}
    eligible = [entry for entry in entries if not objections[entry]]
    shared_objection = objection_in_time(contest.board, eligible) if eligible else None
    if shared_objection:
        objections |= dict.fromkeys(eligible, shared_objection)
        eligible = []
    above = entries[: entries.index(eligible[0])] if eligible else entries
    return eligible, [PassedOver(e.run.info.run_id, e.name, str(objections[e])) for e in above]


def _challenger_wins(
    contest: Contest, eligible: list[Entry], incumbent: Incumbent
) -> tuple[bool, str]:
    """Say whether the first eligible entry takes the incumbent's place, and why."""
    challenger, board = eligible[0], contest.board
    if incumbent.entry is challenger:
        return False, "its recipe is this sweep's best eligible one"
    if incumbent.caution not in (None, _caution(challenger)):
        return False, (
            f"it has {incumbent.caution}, and a sweep never changes that. To give engineers the "
            f"challenger, with {_caution(challenger)}, run {BY_HAND}"
        )
    if incumbent.entry:
        board = board.joined(incumbent.entry)
        won, needed = board.wins(eligible, incumbent.entry), contest.conditions["confidence"]
        score = f"the challenger won {won:.0%} of the bootstrap draws, and needed {needed:.0%}"
        if won >= needed or not incumbent.flaw:
            return won >= needed, score
        lost = board.wins([incumbent.entry], challenger)
    elif incumbent.flaw:
        lost = float(np.mean(board.in_bag["rps"][board.entries.index(challenger)] > incumbent.rps))
    else:
        return False, f"so the two cannot be compared. Repeat the sweep, or run {BY_HAND}"
    scores = f"RPS {challenger.mean('rps'):.3f} against {incumbent.rps:.3f}"
    if lost >= CLEARLY:
        return False, f"{incumbent.flaw}, but the challenger is clearly worse ({scores})"
    return True, (
        f"the old champion yields, as {incumbent.flaw}, and this is not clearly worse ({scores})"
    )


def _caution(entry: Entry) -> str:
    """Write the risk and level at which a leaderboard entry was run, as a user types them."""
    return caution_of(entry.run.data.params)


def _joined(*clauses: str | None) -> str:
    """Join the clauses that are not empty with semicolons."""
    return "; ".join(filter(None, clauses))
