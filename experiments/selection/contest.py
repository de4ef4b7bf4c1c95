"""Whether a sweep's best eligible run takes the champion's place."""

import numpy as np

from experiments.selection.defence import Defence
from experiments.selection.ranking import Board, Entry

CLEARLY = 0.8
"""A run is clearly worse than one that beats it in this share of the bootstrap's draws."""


def challenger_wins(
    board: Board, eligible: list[Entry], defence: Defence, confidence: float
) -> tuple[bool, str]:
    """The verdict and its reason. The board holds the defence's entry, if it has one."""
    challenger = eligible[0]
    if defence.entry is challenger:
        return False, "its recipe is this sweep's best eligible one"
    if defence.entry:
        won = board.wins(eligible, defence.entry)
        lost = board.wins([defence.entry], challenger)
        score = f"the challenger won {won:.0%} of the bootstrap draws, and needed {confidence:.0%}"
        if won >= confidence or not defence.flaw:
            return won >= confidence, score
    else:
        lost = float(np.mean(board.inside["rps"][board.entries.index(challenger)] > defence.rps))
    scores = f"RPS {challenger.mean('rps'):.3f} against {defence.rps:.3f}"
    if lost >= CLEARLY:
        return False, f"{defence.flaw}, but the challenger is clearly worse ({scores})"
    return True, (
        f"the old champion yields, as {defence.flaw}, and this is not clearly worse ({scores})"
    )
