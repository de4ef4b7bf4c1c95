"""From a command line to the points of a sweep."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from experiments.config.arguments import parse_arguments
from experiments.config.checks.conditions import check_conditions
from experiments.config.checks.effects import searches
from experiments.config.checks.schema import WHOLE_SWEEP
from experiments.config.checks.unused import checked_drafts
from experiments.config.datasets import Datasets
from experiments.config.drafts import Draft
from experiments.config.launcher import LauncherConfig, chosen_launcher
from experiments.config.options import Config
from experiments.config.origin import Origin, origin_of
from experiments.config.point import Point
from experiments.config.protocols import check_protocol_settings
from experiments.config.provenance import forget_sources
from experiments.config.request import Request
from rockburst.cases.summary import remarks
from rockburst.errors import UserError
from rockburst.task.definition import Task
from rockburst.task.digest import digest


@dataclass(frozen=True)
class Grid:
    """A checked sweep: its points, and what holds for all of them."""

    points: list[Point]
    arguments: list[str]
    """The command's `KEY=VALUE` arguments."""
    settings: Config
    """What holds for the whole sweep: the preset's name, `promotion`, `workers` and so on."""
    preset: Config
    notices: list[str]
    origin: Origin
    cluster: LauncherConfig | None
    """The launcher that runs the fits, unless they run on this machine."""


def read_grid(arguments: Sequence[str]) -> Grid:
    """Turn the arguments of `python -m experiments.run` into a sweep. Nothing is fitted."""
    line = parse_arguments(arguments)
    if line.cfg or line.info:
        raise UserError("--cfg and --info run nothing, so they belong to the command line.")
    forget_sources()
    request = Request(line)
    cluster = chosen_launcher(request)
    drafts = checked_drafts(request)

    datasets, tasks = Datasets(), _needed_inputs(drafts)
    points: dict[str, Point] = {}
    for draft, combination in zip(drafts, request.combinations, strict=True):
        point = draft.point(datasets.load(draft.data, tasks[draft.task]), combination.tags)
        # Two of a preset's subsets may be one for this task. Both stay if the user named them.
        same = _identity(point, with_subset_name="features" in request.given)
        if same not in points or point.tags:
            points[same] = point
    used = {point.protocol.name for point in points.values()}
    for draft in drafts:
        typed = [change.key for change in draft.composition.changes if not change.source]
        check_protocol_settings(draft.settings, typed, used)

    settings = drafts[-1].settings.model_dump(include=set(WHOLE_SWEEP))
    check_conditions(settings["promotion"], tasks)
    return Grid(
        list(points.values()),
        request.arguments,
        settings | {"experiment": request.chosen.get("experiment")},
        request.preset,
        datasets.notices + _remarks_on_cases(points.values()) + _notices(drafts),
        origin_of(request, drafts),
        cluster,
    )


def _remarks_on_cases(points: Collection[Point]) -> list[str]:
    """Say how each dataset is kept apart in the test, and why a shuffled test is in doubt."""
    datasets = dict.fromkeys(point.dataset.cases for point in points)
    lines = [line for cases in datasets for line in remarks(cases)]
    lines += [point.doubt for point in points if point.doubt]
    return list(dict.fromkeys(lines))


def _features_by_task(drafts: list[Draft]) -> dict[Task, set[str]]:
    """Collect, for each task, every feature that some combination of the sweep uses."""
    features: dict[Task, set[str]] = defaultdict(set)
    for draft in drafts:
        features[draft.task].update(draft.recipe.members[0].features)
    return features


def _needed_inputs(drafts: list[Draft]) -> dict[Task, Task]:
    """Map each task to a copy that requires only the inputs that the sweep uses.

    All the sweep's combinations then have the same cases.
    """
    used = _features_by_task(drafts)
    return {task: task.requiring(task.sources(features)) for task, features in used.items()}


def _identity(point: Point, with_subset_name: bool) -> str:
    """Hash a point's settings, cases and folds. Unlike its `key`, this reads no source code."""
    params = point.params if with_subset_name else point.params | {"features": ""}
    return digest(params, point.dataset.cases.task, point.comparison)


def _notices(drafts: list[Draft]) -> list[str]:
    """List warnings of added features that go unused, and learners with nothing to tune."""
    notices, used = [], _features_by_task(drafts)
    for task, draft in {draft.task: draft for draft in drafts}.items():
        added = draft.settings.task.get("extra") or any(
            key.startswith("task.derived") for key in draft.composition.changed
        )
        seen = used[task].union(task.sources(used[task]))
        unused = [name for name in task.feature_names if name not in seen]
        if added and unused:
            notices.append(f"No chosen feature uses {', '.join(unused)}. features=all would.")
    unsearched = {
        draft.labels["learner"]
        for draft in drafts
        if draft.settings.tuning.search and not searches(draft.recipe)
    }
    if unsearched:
        notices.append(f"There is nothing to search in {', '.join(sorted(unsearched))}.")
    return list(dict.fromkeys(notices))
