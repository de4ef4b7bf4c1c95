"""A point before its cases are read: what its config says, checked."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

from experiments.config.checks.effects import why_ignored
from experiments.config.checks.schema import Settings
from experiments.config.checks.validation import settings_of
from experiments.config.composing.composition import Composer, Composition
from experiments.config.composing.overrides import Setting, written
from experiments.config.datasets import Dataset
from experiments.config.features import choose_features
from experiments.config.options import Config
from experiments.config.params import data_params
from experiments.config.point import MODEL_AXES, USUAL, Point
from experiments.config.protocols import make_protocol
from experiments.config.recipes import make_recipe
from rockburst.evaluation.protocols import doubt
from rockburst.learning.recipe import Recipe
from rockburst.task.definition import Task
from rockburst.task.loading import make_task

IN_NAMES = ("learner", "preprocess", "sampler", "fusion", "tuning", "caution")
"""A run's name shows the values that were set in these groups, and under the user's own keys."""
NOT_IN_NAMES = {"hydra", *Settings.model_fields}.difference(IN_NAMES)


@dataclass(frozen=True)
class Draft:
    """A point's checked settings, task and recipe, before its cases are read."""

    composition: Composition
    settings: Settings
    task: Task
    data: Config
    labels: dict[str, str]
    recipe: Recipe

    @cached_property
    def ignored(self) -> dict[Setting, str | None]:
        """For each change to the chosen options, why it has no effect here, or None."""
        return {
            change: next(filter(None, map(self._why_ignored, change.keys)), None)
            for change in self.composition.changes
        }

    def point(self, dataset: Dataset, tags: dict[str, str]) -> Point:
        """Make the point that tests this recipe on a dataset."""
        protocol = make_protocol(self.settings.protocol, dataset.cases)
        reason = doubt(dataset.cases, self.settings.protocol.name)
        if protocol.name == "time":
            dataset = replace(dataset, cases=dataset.cases.in_order)
        name, data = self._model_name(), data_params(self.data)
        return Point(self.labels, self.recipe, dataset, protocol, name, tags, data, reason)

    def _why_ignored(self, key: str) -> str | None:
        """Say why the setting at this key has no effect on this combination, or give None."""
        return why_ignored(key, self.settings, self.recipe)

    def _model_name(self) -> str:
        """Name the model by its options and changes, as in `rf/smote/none/m1 rf.max_depth=3`."""
        changes = {
            re.sub(r"^(learner|preprocess)\.", "", change.key).replace(".params.", "."): change
            for change, reason in self.ignored.items()
            if not (reason or change.inherits or change.root in NOT_IN_NAMES)
        }
        options = [value for axis, value in self.labels.items() if USUAL.get(axis) != value]
        words = [
            f"~{key}" if change.prefix == "~" else f"{key}={written(change.value)}"
            for key, change in changes.items()
        ]
        return " ".join(["/".join(options), *words])


class Drafter:
    """Makes drafts, and each distinct task only once."""

    def __init__(self, composer: Composer) -> None:
        self.composer = composer
        self._tasks: dict[str, Task] = {}

    def draft(self, composition: Composition) -> Draft:
        """Check a point's config, and make its task and its recipe."""
        composer = self.composer
        settings = settings_of(composition, composer)
        key = repr(settings.task)
        if key not in self._tasks:
            self._tasks[key] = make_task(settings.task)
        task = self._tasks[key]
        subset, features = choose_features(settings.features.names, task, composition, composer)
        labels = {axis: composition.labels[axis] or "none" for axis in MODEL_AXES}
        labels["features"] = subset
        given = settings.data.model_dump(exclude_unset=True)
        data = composer.option("data", settings.data.kind) | given
        recipe = make_recipe(settings, features, composition, composer)
        return Draft(composition, settings, task, data, labels, recipe)
