"""What a table's stresses mean: the sign of compression, and in situ or induced."""

import re
from collections.abc import Mapping

import numpy as np

from rockburst.errors import UserError
from rockburst.mechanics.stresses import USUAL_WEIGHT, vertical_stress
from rockburst.mechanics.survey import STRESSES
from rockburst.tables.columns.layout import Layout
from rockburst.tables.names import listed
from rockburst.tables.options import ReadOptions
from rockburst.task.cells.columns import Column
from rockburst.task.language import _
from rockburst.task.questions import Question
from rockburst.task.spelling import folded

HIGHEST_IN_SITU = 100
"""An in-situ σ1 of more MPa than this has rarely been measured."""
UNCONFINED = 0.1
"""σ3 is below this share of σ1 at the wall of an opening, but hardly ever in undisturbed rock."""
_IN_SITU = re.compile(r"in.?situ|far.?field|virgin|pre.?mining|初始|原岩|地应力")
_INDUCED = re.compile(
    r"induced|boundary|secondary|model|flac|\brs[23]\b|map3d|abaqus|easting|northing|pillar"
    r"|二次|次生|扰动|洞壁|数值"
)


def with_compression_positive(
    layout: Layout, columns: Mapping[str, Column], options: ReadOptions
) -> tuple[dict[str, Column], bool]:
    """Change the sign of stresses whose compression is negative, once the user has said so.

    Returns:
        The columns, and whether their sign was changed.
    """
    columns, name = dict(columns), layout.sheet.path.name
    medians = {each: _median(columns[each]) for each in STRESSES if each in columns}
    # σ3 alone may be tensile, but not by more than σ1 is compressive.
    negative = [
        each
        for each, median in medians.items()
        if median < (-abs(medians.get("sigma_1", np.inf)) if each == "sigma_3" else 0)
    ]
    if options.compression == "negative" and not negative and not options.shared:
        problem = _("{file} has no column of negative stresses. Leave --compression out.")
        raise UserError(problem.format(file=name))
    if not negative or options.compression == "positive":
        return columns, False
    if not options.compression:
        question = _(
            "In {file}, most stresses under {headers} are negative. Is compression written with "
            "a minus sign?"
        ).format(file=name, headers=listed(layout.headers_of(negative)))
        raise Question("compression", question, {"negative": _("yes, compression is negative")})
    for each in medians:
        # A column that is positive throughout, such as a σv worked out by hand, is a magnitude.
        if each in ("sigma_1", "sigma_3") or medians[each] < 0:
            columns[each] = columns[each].scaled(-1)
    if "sigma_1" in medians and medians.get("sigma_3", np.inf) < medians["sigma_1"]:
        # Some programs number the stresses from the most tensile.
        columns["sigma_1"], columns["sigma_3"] = columns["sigma_3"], columns["sigma_1"]
    return columns, True


def are_induced(layout: Layout, columns: Mapping[str, Column], options: ReadOptions) -> bool:
    """Tell whether σ1 is the stress at the wall. Ask if the table gives a sign that it may be."""
    name = layout.sheet.path.name
    if "sigma_1" not in columns:
        if options.stresses and not options.shared:
            problem = _("{file} has no column for σ1, so --stresses has no effect. Leave it out.")
            raise UserError(problem.format(file=name))
        return False
    if options.stresses:
        return options.stresses == "induced"
    needed = "sigma_theta" not in columns or not columns["sigma_theta"].filled.all()
    sign = _sign_of_induced(layout, columns, options) if needed else None
    if not sign:
        return False
    question = _(
        "Are the stresses in {file} from before the excavation, or are they at its wall?"
    ).format(file=name)
    choices = {
        "in-situ": _("in situ: from before the excavation, which will concentrate them"),
        "induced": _("induced: at the wall, as from a numerical model"),
    }
    raise Question("stresses", f"{sign} {question}", choices)


def _sign_of_induced(
    layout: Layout, columns: Mapping[str, Column], options: ReadOptions
) -> str | None:
    """A sentence on what suggests that the stresses are those at the wall, or None."""
    blank = Column.blank(len(layout.cells))
    major, minor, depth = (columns.get(n, blank).values for n in ("sigma_1", "sigma_3", "depth"))
    around = folded(" ".join([layout.title, layout.sheet.name or "", *layout.cells]))
    if (minor < 0).any():
        return _("σ3 is tensile in some rows, which it is not in undisturbed rock.")
    if _IN_SITU.search(around) and not _INDUCED.search(around):
        return None
    if (minor < UNCONFINED * major).any():
        return _("σ3 is almost zero in some rows, as it is at a wall.")
    # Tectonic stress may add some tens of MPa to a multiple of the overburden's weight.
    highest = np.fmin(HIGHEST_IN_SITU, 30 + 2 * vertical_stress(depth, USUAL_WEIGHT))
    if (major > highest).any():
        return _("σ1 is higher in some rows than is usual in undisturbed rock.")
    if options.compression == "negative" or _INDUCED.search(around):
        return _("The table looks like the output of a numerical model.")
    return None


def _median(column: Column) -> float:
    """Give the median of a column's finite values, or 0 if it has none."""
    values = column.values[np.isfinite(column.values)]
    return float(np.median(values)) if len(values) else 0.0
