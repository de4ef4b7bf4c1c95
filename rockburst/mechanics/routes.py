"""A route is one way to work a quantity out from others."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from rockburst.task.cells.columns import Column
from rockburst.task.definition import Task
from rockburst.task.formulas import ratio_of
from rockburst.task.language import _

Formula = Callable[..., np.ndarray]
CLOSE = 1.1
"""Two values agree if neither is more than this many times the other."""


@dataclass(frozen=True)
class Route:
    """One way to work out the quantity `target`: a `formula` of the values of `sources`."""

    target: str
    sources: tuple[str, ...]
    formula: Formula
    remark: str = ""
    """What a row that takes this route is told."""
    tolerance: float = CLOSE
    """The factor by which its result may differ from that of another route."""
    checked: bool = True
    """Whether its result is compared with a value that the row already has."""
    unless: tuple[str, ...] = ()
    """It is not for rows that have one of these quantities."""
    spread: float = 0.0
    """Half the range of its result, as a share of it."""
    last_resort: bool = False
    """Whether it is so rough that a doubtful column for a better route is still asked about."""
    ratio: str | None = None
    """The ratio that it turns round, if that is all that it does."""

    def result(self, sources: Sequence[Column]) -> Column:
        """Work out the target in each row.

        Its range spans the results at the ends of the sources' ranges. Its deviation adds the
        effects of the sources' deviations as if they were independent.
        """
        middles = [source.values for source in sources]
        with np.errstate(all="ignore"):
            low = high = self.formula(*middles)
            if not (self.spread or any(source.uncertain for source in sources)):
                return Column.exact(low)
            ends = [
                (each.values - each.half_ranges, each.values + each.half_ranges)
                if each.half_ranges.any()
                else (each.values,)
                for each in sources
            ]
            for corner in product(*ends):
                value = self.formula(*corner)
                low, high = np.minimum(low, value), np.maximum(high, value)
            low, high, variance = low * (1 - self.spread), high * (1 + self.spread), 0.0
            for at, source in enumerate(sources):
                above, below = (
                    self.formula(*middles[:at], middles[at] + step, *middles[at + 1 :])
                    for step in (source.deviations / 2, -source.deviations / 2)
                )
                variance += (above - below) ** 2
        deviations = np.nan_to_num(np.sqrt(np.asarray(variance)))
        return Column((low + high) / 2, np.nan_to_num((high - low) / 2), deviations, {})


def ratio_routes(task: Task) -> list[Route]:
    """Make the routes from a ratio of two inputs, such as σθ/σc, and either input to the other."""
    routes = []
    for ratio in task.derived:
        pair = ratio_of(ratio.formula)
        if pair and set(pair) <= set(task.input_names):
            for (target, other), formula in ((pair, np.multiply), (pair[::-1], np.divide)):
                remark = _("{target} derived from {ratio} and {other}").format(
                    target=task[target].label, ratio=ratio.label, other=task[other].label
                )
                routes.append(Route(target, (other, ratio.name), formula, remark, ratio=ratio.name))
    return routes


def reachable(names: Collection[str], routes: Iterable[Route]) -> set[str]:
    """List these quantities, and all that the routes lead to from them."""
    known = set(names)
    for route in routes:
        if known.issuperset(route.sources):
            known.add(route.target)
    return known
