"""Criteria that need more of a survey than the model's inputs."""

from collections.abc import Iterable, Mapping

import numpy as np

from rockburst.task.criteria import Criterion
from rockburst.task.definition import Task

STRENGTH_TO_STRESS = Criterion("gb50487", "strength_stress_ratio", (7, 4, 2), "GB 50487")
CRITERIA_TITLES = {
    "strength_stress_ratio": "Strength-to-stress ratio σc/σmax",
    "gb50487": "GB 50487",
    "failure_depth": "Depth of brittle failure (m)",
}


def failure_depth(stress_ratio: np.ndarray, radius: np.ndarray) -> np.ndarray:
    """How far behind the wall brittle rock fails (Martin, Kaiser and McCreath 1999)."""
    return np.maximum(0.49 + 1.25 * stress_ratio - 1, 0) * radius


def criteria_columns(
    task: Task, inputs: np.ndarray, ground: Mapping[str, np.ndarray], client: Iterable[Criterion]
) -> dict[str, np.ndarray]:
    """The columns of `CRITERIA_TITLES` that `ground` allows, and each client's criterion."""
    values = dict(zip(task.feature_names, task.features(inputs).T, strict=True))
    names = np.array([*task.grade_names, ""], object)
    columns = {}
    if "sigma_max" in ground:
        ratio = values[STRENGTH_TO_STRESS.feature] = values["sigma_c"] / ground["sigma_max"]
        columns[STRENGTH_TO_STRESS.feature] = ratio.round(2)
        if len(task.grades) == len(STRENGTH_TO_STRESS.cuts) + 1:
            columns[STRENGTH_TO_STRESS.name] = names[STRENGTH_TO_STRESS.grade(ratio)]
    if "radius" in ground:
        depth = failure_depth(values["sigma_theta"] / values["sigma_c"], ground["radius"])
        values["failure_depth"], columns["failure_depth"] = depth, depth.round(2)
    for criterion in client:
        feature = values.get(criterion.feature, np.full(len(inputs), np.nan))
        columns[criterion.name] = names[criterion.grade(feature)]
    return columns
