"""A registered name stays with its cases, so that one mine's model never replaces another's."""

from io import BytesIO

import pandas as pd
from mlflow.entities.model_registry import ModelVersion

from experiments.config.point import Point
from experiments.selection.aliases import Registered
from experiments.selection.lookup import live_run, model_file, parsed, run_file
from experiments.selection.ranking import SPLITS
from experiments.selection.refit import stored_point
from rockburst.cases.sources import is_own
from rockburst.cases.table import Cases

DECIMALS = 6


def reason_to_keep(model: Registered, holders: list[ModelVersion], point: Point) -> str | None:
    """Why the name may not move to a run of this point, if there is a reason.

    `holders` are its versions, the latest champion first.
    """
    if not holders:
        return None
    tested = holders[0].tags["protocol"]
    why = _other_cases(model, holders, point)
    if SPLITS.index(tested) < SPLITS.index(point.protocol.name):
        why = why or f"the champion was tested at new {tested}s, and these runs were not"
    return why and f"{why}. Give registry.name={model.name} to move the name, or choose another"


def lost_cases(before: pd.DataFrame, now: Cases) -> str | None:
    """Says how few of the earlier cases are left, if that is under half.

    Where a user's own cases were added to the published ones, only those count.
    """
    own = is_own(before["source"])
    columns = [name for name in now.columns if name in before and before[name].notna().any()]
    counted = _identities((before[own] if own.any() else before)[columns])
    kept = _identities(now.rows[columns]) if len(columns) > 1 else set()  # more than the grade
    if 2 * (shared := len(counted & kept)) >= len(counted):
        return None
    kind = "own cases" if own.any() and not own.all() else "cases"
    return f"only {shared} of the champion's {len(counted)} {kind} are among these"


def _other_cases(model: Registered, holders: list[ModelVersion], point: Point) -> str | None:
    cases = point.dataset.cases
    for version in holders:
        if version.tags["data_hash"] == cases.hash:
            return None
        if (before := _cases_of(model, version)) is not None:
            return lost_cases(before, cases) or _other_task(model, version, point)
    return None


def _other_task(model: Registered, version: ModelVersion, point: Point) -> str | None:
    task = point.dataset.cases.task
    if (grades := int(version.tags.get("grades", len(task.grades)))) != len(task.grades):
        return f"the champion has {grades} grades, and this task has {len(task.grades)}"
    stored = stored_point(model, version, point)
    used = {name for each in stored.recipe.members for name in each.features} if stored else set()
    lacking = ", ".join(sorted(used - set(task.feature_names)))
    return f"the champion uses {lacking}, which this task lacks" if lacking else None


def _identities(table: pd.DataFrame) -> set[tuple]:
    """The rows, in a form that survives being stored as text."""
    numbers = dict.fromkeys(table.select_dtypes("number"), float)
    text = table.astype(numbers).round(DECIMALS).astype(object).fillna("").astype(str)
    return set(text.itertuples(index=False, name=None))


def _cases_of(model: Registered, version: ModelVersion) -> pd.DataFrame | None:
    run = live_run(model.store, version.run_id)
    if table := parsed(run_file(model.store, run, "cases.json")):
        return pd.DataFrame(**table).query("not repeat")
    text = model_file(model.location(version), "cases.csv")
    return pd.read_csv(BytesIO(text), keep_default_na=False, na_values=[""]) if text else None
