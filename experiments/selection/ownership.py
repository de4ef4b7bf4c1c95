"""A registered name stays with its cases, so that one mine's model never replaces another's."""

from io import BytesIO

import pandas as pd
from mlflow.entities.model_registry import ModelVersion

from experiments.config.point import Point
from experiments.selection.aliases import Registered
from experiments.selection.ranking import SPLITS
from experiments.selection.refit import refit_point
from experiments.selection.versions import latest_champion_first
from experiments.tracking.lookup import live_run, model_cases, parsed, run_file
from rockburst.cases.sources import is_own
from rockburst.cases.table import Cases

DECIMALS = 6
TESTED = {"site": "at new sites", "time": "on later rows", "rock": "on new rocks"}


def reason_to_keep(model: Registered, versions: list[ModelVersion], point: Point) -> str | None:
    """Say why the name of these versions may not move to a run of this point, if it may not."""
    holders = latest_champion_first(versions)
    if not holders:
        return None
    tested = holders[0].tags["protocol"]
    why = _other_cases(model, holders, point)
    if not why and SPLITS.index(tested) < SPLITS.index(point.protocol.name):
        why = f"the champion was tested {TESTED[tested]}, and these runs were not"
    if not why:
        return None
    return f"{why}. Give registry.name={model.name} to move the name, or choose another"


def lost_cases(before: pd.DataFrame, now: Cases) -> str | None:
    """Say how few of the earlier cases are left, if that is under half.

    Where a user's own cases were added to the published ones, only those count.
    """
    own = is_own(before["source"])
    columns = [name for name in now.columns if name in before and before[name].notna().any()]
    counted = _identities((before[own] if own.any() else before)[columns])
    kept = _identities(now.rows[columns]) if len(columns) > 1 else set()  # more than the grade
    shared = len(counted & kept)
    if 2 * shared >= len(counted):
        return None
    kind = "own cases" if own.any() and not own.all() else "cases"
    return f"only {shared} of the champion's {len(counted)} {kind} are among these"


def _other_cases(model: Registered, holders: list[ModelVersion], point: Point) -> str | None:
    """Say how the new cases or task depart too far from the registered model's, if so."""
    cases = point.dataset.cases
    for version in holders:
        if version.tags["data_hash"] == cases.hash:
            return None
        before = _cases_of(model, version)
        if before is not None:
            return lost_cases(before, cases) or _other_task(model, version, point)
    return None


def _other_task(model: Registered, version: ModelVersion, point: Point) -> str | None:
    """Say if the new task has other grades than the champion, or lacks its features."""
    task = point.dataset.cases.task
    grades = int(version.tags.get("grades", len(task.grades)))
    if grades != len(task.grades):
        return f"the champion has {grades} grades, and this task has {len(task.grades)}"
    stored = refit_point(model, version, point)
    used = {name for each in stored.recipe.members for name in each.features} if stored else set()
    lacking = ", ".join(sorted(used - set(task.feature_names)))
    return f"the champion uses {lacking}, which this task lacks" if lacking else None


def _identities(table: pd.DataFrame) -> set[tuple]:
    """The rows, in a form that survives being stored as text."""
    numbers = dict.fromkeys(table.select_dtypes("number"), float)
    text = table.astype(numbers).round(DECIMALS).astype(object).fillna("").astype(str)
    return set(text.itertuples(index=False, name=None))


def _cases_of(model: Registered, version: ModelVersion) -> pd.DataFrame | None:
    """Read a version's training cases from its run or its model, or give None if gone."""
    run = live_run(model.store, version.run_id)
    table = parsed(run_file(model.store, run, "cases.json"))
    if table:
        return pd.DataFrame(**table).query("not repeat")
    text = model_cases(model.location(version))
    return pd.read_csv(BytesIO(text), keep_default_na=False, na_values=[""]) if text else None
