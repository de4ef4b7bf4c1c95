"""What engineers judge from stress and strength, beside the model's answer."""

from collections.abc import Iterable, Mapping

import numpy as np

from rockburst.errors import UserError
from rockburst.mechanics.derivation import Derivation
from rockburst.mechanics.stresses import ROUGH
from rockburst.task.criteria import Criterion
from rockburst.task.definition import Task
from rockburst.task.language import N_, _
from rockburst.task.remarks import no_remarks, remark

STRENGTH_TO_STRESS = Criterion("gb50487", "strength_stress_ratio", (7, 4, 2), "GB 50487")
EXTREME, EXTREME_CUT = N_("extremely strong"), 1
"""The grade that GB 50487 has beyond the model's worst, and the ratio at which that starts."""
CRITERIA_TITLES = {
    "strength_stress_ratio": N_("Strength-to-stress ratio σc/σmax"),
    "gb50487": "GB 50487",
    "failure_depth": N_("Depth of brittle failure (m)"),
}
WEAK_ROCK, HIGH_STRESS_RATIO = 50, 0.5
SQUEEZING = N_("weak rock under high stress, which may squeeze and not burst")


def surveyed(task: Task, derivation: Derivation) -> dict[str, np.ndarray]:
    """Collect the largest in-situ stress and the radius, where the table gives them."""
    known = derivation.known if task.stresses else {}
    ground = {name: known[name].column.values for name in ("sigma_max", "radius") if name in known}
    if "sigma_max" in ground:
        # An assumption is made only for a row that needs it, and then it is shown with the row.
        shown = (known["sigma_max"].tolerance < ROUGH) | (known["sigma_theta"].tolerance >= ROUGH)
        ground["sigma_max"] = np.where(shown, ground["sigma_max"], np.nan)
    return {name: values for name, values in ground.items() if not np.isnan(values).all()}


def squeezing(task: Task, inputs: np.ndarray) -> np.ndarray:
    """Remark on each row whose rock is too weak to store the energy of a burst."""
    if not task.stresses:
        return no_remarks(len(inputs))
    stress, strength = (inputs[:, task.input_names.index(n)] for n in ("sigma_theta", "sigma_c"))
    return remark((strength < WEAK_ROCK) & (stress >= HIGH_STRESS_RATIO * strength), _(SQUEEZING))


def failure_depth(stress_ratio: np.ndarray, radius: np.ndarray) -> np.ndarray:
    """Give the depth of brittle failure behind the wall (Martin, Kaiser and McCreath 1999)."""
    return np.maximum(0.49 + 1.25 * stress_ratio - 1, 0) * radius


def criteria_columns(
    task: Task, inputs: np.ndarray, ground: Mapping[str, np.ndarray], client: Iterable[Criterion]
) -> dict[str, np.ndarray]:
    """Work out the columns of `CRITERIA_TITLES` that `ground` allows, and the client's criteria."""
    values = dict(zip(task.feature_names, task.features(inputs).T, strict=True))
    names = np.array([*task.grade_names, ""], object)
    columns = {}
    if "sigma_max" in ground:
        ratio = values[STRENGTH_TO_STRESS.feature] = values["sigma_c"] / ground["sigma_max"]
        columns[STRENGTH_TO_STRESS.feature] = ratio.round(2)
        if len(task.grades) == len(STRENGTH_TO_STRESS.cuts) + 1:
            grades = names[STRENGTH_TO_STRESS.grade(ratio)]
            grades[ratio.round(9) <= EXTREME_CUT] = EXTREME
            columns[STRENGTH_TO_STRESS.name] = grades
    if "radius" in ground:
        depth = failure_depth(values["sigma_theta"] / values["sigma_c"], ground["radius"])
        values["failure_depth"], columns["failure_depth"] = depth, depth.round(2)
    for criterion in client:
        if criterion.feature not in values:
            raise UserError(
                _(
                    "The criterion {name} is on {feature}, which needs {what}. "
                    "The table gives none."
                ).format(
                    name=criterion.name,
                    feature=criterion.feature,
                    what=_("a radius")
                    if criterion.feature == "failure_depth"
                    else _("an in-situ stress"),
                )
            )
        columns[criterion.name] = names[criterion.grade(values[criterion.feature])]
    return columns
