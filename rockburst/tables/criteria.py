"""A client's own criteria, from a YAML file or a small table."""

from pathlib import Path
from typing import Any

import yaml

from rockburst.errors import UserError
from rockburst.mechanics.ground import CRITERIA_TITLES, STRENGTH_TO_STRESS
from rockburst.tables.columns.headers import HeaderLexicon
from rockburst.tables.columns.vocabulary import quantities_of
from rockburst.tables.formats.files import read_grid
from rockburst.tables.options import ReadOptions
from rockburst.task.cells.numerals import number
from rockburst.task.criteria import Criterion
from rockburst.task.definition import Task
from rockburst.task.language import _
from rockburst.task.loading import RESERVED

MAX_CRITERIA = 50
MAX_BYTES = 100_000
_TAKEN = (*RESERVED, *CRITERIA_TITLES, "flags", "model", "problem", "length")
_EXAMPLE = "client: {feature: stress_ratio, cuts: [0.25, 0.45, 0.65]}"


def read_criteria(path: Path, task: Task) -> tuple[Criterion, ...]:
    """Read a client's criteria: each a name, a feature, and the cuts from the mildest grade.

    A YAML or JSON file maps each name to `feature`, `cuts` and perhaps `title`. A table has a
    header, and then a row for each criterion: its name, its feature and its cuts.
    """
    entries = _mapping(path) if path.suffix.lower() in (".yaml", ".yml", ".json") else _table(path)
    if not 1 <= len(entries) <= MAX_CRITERIA:
        problem = _("{file} must hold 1 to {limit} criteria, not {count:,}.")
        raise UserError(problem.format(file=path, limit=MAX_CRITERIA, count=len(entries)))
    taken = {*_TAKEN, *task.probability_names, *(each.name for each in task.criteria)}
    criteria = []
    for name, entry in entries:
        try:
            if not name or name in taken:
                raise UserError(_("Another column of the answer has this name. Choose another."))
            criteria.append(_criterion(name, entry, task))
        except (UserError, ValueError) as error:
            problem = _("{file}, criterion {name}: {reason}.")
            reason = str(error).rstrip(".。")
            raise UserError(problem.format(file=path, name=repr(name), reason=reason)) from None
        taken.add(name)
    return tuple(criteria)


def _criterion(name: str, entry: Any, task: Task) -> Criterion:
    """Check one entry of a client's file, and make a criterion of its feature and cuts."""
    if (
        not isinstance(entry, dict)
        or entry.keys() - {"title"} != {"feature", "cuts"}
        or not isinstance(entry["cuts"], list)
        or not all(
            isinstance(each, str | int | float) for each in (entry["feature"], *entry["cuts"])
        )
        or not isinstance(entry.get("title", ""), str)
    ):
        problem = _("It takes a feature, a list of cuts and perhaps a title, as in {example}")
        raise UserError(problem.format(example=_EXAMPLE))
    features = [each for each in task.feature_names if not task.is_category(each)]
    features += [STRENGTH_TO_STRESS.feature, "failure_depth"] if task.stresses else []
    feature = str(entry["feature"])
    if feature not in features:
        meanings = HeaderLexicon(quantities_of(task), set()).sure(feature)
        plain = [m.name for m in meanings if m.name in features and not (m.part or m.unit)]
        if not plain:
            problem = _("The feature {feature} is none of {features}.")
            raise UserError(problem.format(feature=repr(feature), features=", ".join(features)))
        feature = plain[0]
    cuts = tuple(number(cut, None) for cut in entry["cuts"])
    criterion = Criterion(name, feature, cuts, entry.get("title", name))
    criterion.check(len(task.grades))
    return criterion


def _mapping(path: Path) -> list[tuple[str, Any]]:
    """Read a YAML or JSON file of criteria as pairs of a name and its settings."""
    try:
        if path.stat().st_size > MAX_BYTES:
            problem = _("{file} has more than {limit:,} bytes, which is the limit.")
            raise UserError(problem.format(file=path, limit=MAX_BYTES))
        content = yaml.safe_load(path.read_bytes())
    except OSError as error:
        problem = _("{file} cannot be read: {reason}.")
        raise UserError(problem.format(file=path, reason=error.strerror or error)) from None
    except (yaml.YAMLError, RecursionError) as error:
        problem = _("{file} is not YAML that can be read: {reason}")
        raise UserError(problem.format(file=path, reason=error)) from None
    if isinstance(content, dict) and content.keys() == {"criteria"}:  # as in a task's file
        content = content["criteria"]
    if not isinstance(content, dict):
        problem = _("{file} must give each criterion by its name, as in {example}")
        raise UserError(problem.format(file=path, example=_EXAMPLE))
    return [(str(name), entry) for name, entry in content.items()]


def _table(path: Path) -> list[tuple[str, Any]]:
    """Read a table of criteria, one in each row, as pairs of a name and its settings."""
    grid = read_grid(path, lambda row: 0, ReadOptions()).head(MAX_CRITERIA + 5).fillna("")
    rows = [row for row in grid.to_numpy().tolist() if sum(map(bool, row)) > 1]
    if rows and not rows[0][-1].lstrip("-.")[:1].isdigit():
        rows = rows[1:]  # The first is a header.
    return [
        (name, {"feature": feature, "cuts": list(filter(None, cuts))})
        for name, feature, *cuts in rows
    ]
