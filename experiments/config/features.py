"""The `features` axis: which of the task's inputs and derived features a point's learners see."""

from collections import Counter

from experiments.config.composing.composition import Composer, Composition
from experiments.config.options import suggestion, unknown_choice
from rockburst.errors import UserError
from rockburst.task.definition import Task

DEFAULT = "default"


def choose_features(
    names: list[str] | str, task: Task, composition: Composition, composer: Composer
) -> tuple[str, tuple[str, ...]]:
    """Work out which features a point uses.

    Args:
        names: The setting `features.names`: a list of features, or the name of a subset.
        task: Says which features and subsets there are.
        composition: The point's config, for the option that was chosen and what was changed.
        composer: For the other options of `features`.

    Returns:
        The label under which the choice is logged, and the features.
    """
    label = composition.labels["features"]
    if any(each.root == "features" for each in composition.changes if not each.inherits):
        label = names if isinstance(names, str) else "+".join(names)
    elif label in task.subsets:
        names = label
    subsets = {"all": task.feature_names, "inputs": task.input_names, **task.subsets}
    if isinstance(names, str) and names not in subsets:
        if names in task.feature_names:
            raise UserError(f"Give features in brackets, as in 'features.names=[{names}]'.")
        raise unknown_choice(
            "features", names, [*composer.folders.options("features"), *task.subsets]
        )
    features = tuple(subsets[names] if isinstance(names, str) else names)
    _check(label, features, task)
    if label == DEFAULT:
        label = "m1" if list(features) == composer.option("features", "m1")["names"] else "all"
    return label, features


def _check(label: str, features: tuple[str, ...], task: Task) -> None:
    """Refuse a list of features that is empty, repeats one, or has one the task lacks."""
    if not features:
        raise UserError(f"features.names must be some of {', '.join(task.feature_names)}.")
    for name, count in Counter(features).items():
        if name not in task.feature_names:
            raise UserError(
                f"features={label} names {name}, but the features of the task {task.name} are "
                f"{', '.join(task.feature_names)}.{suggestion(name, task.feature_names)}"
            )
        if count > 1:
            raise UserError(f"features={label} names {name} twice.")
