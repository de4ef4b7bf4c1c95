"""What each choice of a sweep did to the scores, judged on pairs of runs that differ in it alone.

A plain mean over all the runs with one value would mislead in an uneven grid, where that value may
happen to be combined with the best or the worst of the others.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd
from mlflow.entities import Run

from experiments.config.point import MODEL_AXES
from experiments.selection.ranking import Board

NOT_GIVEN = "default"
MEMBERS = "learner.members"


class Match(NamedTuple):
    """The pairs of runs on which one value is compared with a reference value."""

    value: str
    against: str
    own: list[int]
    """The position on the leaderboard of each pair's run that has the value."""
    others: list[int]
    """The position of its partner, which has the reference value."""


def effects(board: Board) -> dict[str, pd.DataFrame]:
    """Estimate the effect of each axis or setting that has pairs of runs.

    Returns:
        By axis or setting, a table with a row for each value and score. Its columns are `value`,
        `against`, `pairs`, `score`, and those of `t_test` for the value less the reference.
    """
    table, found = choices(board), {}
    for factor in table:
        # Caution shapes the plan and the range, and never these scores.
        if factor.startswith("caution.") or table[factor].nunique() < 2:
            continue
        matches = list(_matches(_runs_by_value(board, table, factor)))
        if matches:
            found[factor] = pd.concat(_differences(board, matches), ignore_index=True)
    return found


def choices(board: Board) -> pd.DataFrame:
    """Tabulate each entry's axes, and the settings that were swept besides.

    The index is the entry's position on the board. Models made elsewhere are left out, and so are
    entries that their params do not tell apart.
    """
    settings = {
        position: _settings(entry.run)
        for position, entry in enumerate(board.entries)
        if not entry.made_elsewhere
    }
    if not settings:
        return pd.DataFrame()
    table = pd.DataFrame(list(settings.values()), list(settings)).fillna(NOT_GIVEN)
    swept = table.groupby(list(MODEL_AXES)).nunique().max() > 1
    return table[[*MODEL_AXES, *swept.index[swept]]].drop_duplicates(keep=False)


def _settings(run: Run) -> dict[str, str]:
    """List the run's params, without its seed and the values that a search chose."""
    params = run.data.params
    return {
        name: value
        for name, value in params.items()
        if name != "seed" and f"tuning.space.{name}" not in params
    }


def _axis_of(setting: str) -> str:
    """Name the axis that a setting belongs to. A learner's are logged as in `rf.max_depth`."""
    group = setting.partition(".")[0]
    return group if group in (*MODEL_AXES, "caution") else "learner"


def _runs_by_value(board: Board, table: pd.DataFrame, factor: str) -> dict[str, dict[tuple, int]]:
    """Index the runs' positions by their value of the factor, and then by all their other choices.

    Two runs with the same other choices are a pair. The values are in the order of their best runs.
    """
    own_settings = [name for name in table if name != factor and _axis_of(name) == factor]
    values = table[factor]
    for setting in own_settings:
        varies = table.groupby(factor)[setting].transform("nunique") > 1
        values = values.mask(varies, values + f" {setting}=" + table[setting])
    other_choices = table.drop(columns=[factor, *own_settings]).to_dict("records")

    runs: dict[str, dict[tuple, int]] = defaultdict(dict)
    for position, value, others in zip(table.index, values, other_choices, strict=True):
        runs[value][tuple(others.values())] = position
        single = "," not in board.entries[position].run.data.params.get(MEMBERS, "")
        if factor == "learner" and single and others["fusion"] == "none":
            # An equal vote of one learner is that learner, so it can also pair with a pool's vote.
            as_vote = others | {"fusion": "vote_equal"}
            runs[value].setdefault(tuple(as_vote.values()), position)
    return runs


def _matches(runs: dict[str, dict[tuple, int]]) -> Iterator[Match]:
    """Compare each value with the best value with which it has pairs. No run is in two pairs."""
    unmatched = dict(runs)
    for against, references in runs.items():
        for value, own in list(unmatched.items()):
            pairs: dict[int, int] = {}
            for others, position in own.items():
                partner = references.get(others)
                if value != against and partner is not None and partner not in pairs.values():
                    pairs.setdefault(position, partner)
            if pairs:
                del unmatched[value]
                unmatched.pop(against, None)
                yield Match(value, against, list(pairs), list(pairs.values()))


def _differences(board: Board, matches: list[Match]) -> Iterator[pd.DataFrame]:
    """Give one table for each score, with each match's mean difference over its pairs."""
    names = pd.DataFrame(
        [(match.value, match.against, len(match.own)) for match in matches],
        columns=["value", "against", "pairs"],
    )
    pairs = [(match.own, match.others) for match in matches]
    for score in board.in_bag:
        yield names.assign(score=score).join(board.differences(score, pairs))
