"""What each choice of a sweep did to the scores, judged on runs that differ in it alone.

A plain mean would credit a value with the company that it keeps in an uneven grid.
"""

from collections.abc import Iterator
from dataclasses import asdict

import numpy as np
import pandas as pd
from mlflow.entities import Run

from experiments.config.point import MODEL_AXES
from experiments.report.paired import SCORES, difference, effective_sites
from experiments.selection.ranking import Board

NOT_GIVEN = "default"


def effects(board: Board) -> dict[str, pd.DataFrame]:
    """For each axis or setting that has matched runs, a row for each value and score.

    The columns are `value`, `against`, `pairs`, `score` and those of a `Difference`.
    """
    table, sites, found = choices(board), effective_sites(board), {}
    means = {score: np.array([entry.mean(score) for entry in board.entries]) for score in SCORES}
    for factor in table:
        if factor.startswith("caution.") or table[factor].nunique() < 2:
            continue  # Caution shapes the plan and the range, and never these scores.
        rows = []
        for value, against, own, others in _matches(table, factor):
            for score, draws in board.inside.items():
                gap = np.mean(means[score][own] - means[score][others])
                drawn = np.mean(draws[own] - draws[others], axis=0)
                rows.append(
                    {"value": value, "against": against, "pairs": len(own), "score": score}
                    | asdict(difference(gap, drawn, sites))
                )
        if rows:
            found[factor] = pd.DataFrame(rows)
    return found


def choices(board: Board) -> pd.DataFrame:
    """By each entry's place on the board: its axes, and the settings that were swept besides.

    Entries that these do not tell apart, as in a sweep that logged too few params, are left out.
    """
    # A run of an earlier release has no `preprocess`.
    rows = [{"preprocess": "none"} | _settings(entry.run) for entry in board.entries]
    table = pd.DataFrame(rows).fillna(NOT_GIVEN)
    swept = table.groupby(list(MODEL_AXES)).nunique().max() > 1
    return table[[*MODEL_AXES, *swept.index[swept]]].drop_duplicates(keep=False)


def _settings(run: Run) -> dict[str, str]:
    """The run's params, without its seed and the values that a search chose."""
    params = run.data.params.items()
    return {k: v for k, v in params if k != "seed" and f"tuning.space.{k}" not in run.data.params}


def _axis_of(setting: str) -> str:
    """A learner's own parameters are logged under its name, as in `rf.max_depth`."""
    group = setting.partition(".")[0]
    return group if group in (*MODEL_AXES, "caution") else "learner"


def _matches(table: pd.DataFrame, factor: str) -> Iterator[tuple[str, str, np.ndarray, np.ndarray]]:
    """Each value, the value that it is set against, and the places of their matched entries.

    A value is set against that of the best entry with which it has a match.
    """
    own = [name for name in table if name != factor and _axis_of(name) == factor]
    values = table[factor]
    for setting in own:
        varies = table.groupby(factor)[setting].transform("nunique") > 1
        values = values.mask(varies, values + f" {setting}=" + table[setting])
    # Any vote of one learner is that learner, so a single learner matches every fusion of a pool.
    loose = ["fusion"] * (factor == "learner")
    alike = [name for name in table if name not in (factor, *own, *loose)]
    runs = pd.DataFrame(
        {
            "value": values,
            "context": table.groupby(alike).ngroup(),
            "fusion": table["fusion"] if loose else "none",
            "place": table.index,
        }
    )
    shown: set[str] = set()
    for against, reference in runs.groupby("value", sort=False):
        candidates = runs[~runs["value"].isin({*shown, against})]
        pairs = candidates.merge(reference, on="context", suffixes=("", "_other"))
        fusions = pairs[["fusion", "fusion_other"]]
        pairs = pairs[fusions.eq("none").any(axis=1) | (pairs["fusion"] == pairs["fusion_other"])]
        for value, matched in pairs.groupby("value", sort=False):
            shown |= {str(value), str(against)}
            places = matched[["place", "place_other"]].to_numpy()
            yield str(value), str(against), places[:, 0], places[:, 1]
