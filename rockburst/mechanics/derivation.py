"""Fill blank inputs by the task's routes, and find the rows in which two routes disagree."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from rockburst.mechanics import monitoring, stresses
from rockburst.mechanics.routes import CLOSE, Route, ratio_routes, reachable
from rockburst.mechanics.survey import REFINEMENTS
from rockburst.task.cells.columns import Column
from rockburst.task.definition import Task
from rockburst.task.language import _
from rockburst.task.remarks import joined, no_remarks, remark


@dataclass(frozen=True, eq=False)
class Known:
    """A quantity in every row, and where it came from."""

    column: Column
    origins: frozenset[str]
    """The table's quantities that some row's value rests on."""
    assumptions: np.ndarray
    """How each row's value was derived, or "" if the table gives it."""
    tolerance: np.ndarray | float = CLOSE
    """The factor by which each row's value may differ from that of another route."""


@dataclass(frozen=True, eq=False)
class Conflict:
    """Two sets of the table's quantities that give different values."""

    target: str
    first: frozenset[str]
    second: frozenset[str]
    rows: np.ndarray
    compared: int
    """The number of rows that have both values."""


@dataclass(eq=False)
class Derivation:
    """Every quantity that a table gives or that follows from it, and where they disagree."""

    known: dict[str, Known]
    conflicts: list[Conflict] = field(default_factory=list)
    wrong_ratios: dict[str, np.ndarray] = field(default_factory=dict)
    """The rows in which a ratio is not that of the two measured values, which are kept."""


def routes_of(task: Task, induced: bool = False) -> list[Route]:
    """List a task's routes in the order in which they are tried.

    `induced` says that σ1 is the stress at the wall, and not that before the excavation.
    """
    routes: tuple[Route, ...] = ()
    if task.stresses:
        routes = stresses.INDUCED_ROUTES if induced else stresses.IN_SITU_ROUTES
    elif monitoring.is_monitoring(task):
        routes = monitoring.ROUTES
    # The ratios come twice, as a strength may follow from a stress that was itself derived.
    ratios = ratio_routes(task)
    return [*ratios, *routes, *ratios]


def still_wanted(task: Task, placed: Collection[str]) -> set[str]:
    """List the quantities that could change an input, in a table that has these ones."""
    routes = routes_of(task)
    firm = reachable(placed, [route for route in routes if not route.last_resort])
    wanted = set(task.input_names)
    for route in reversed(routes):
        if route.target in wanted - firm:
            wanted |= set(route.sources)
    if "circle" in firm and "sigma_theta" not in placed:
        wanted |= set(REFINEMENTS)
    return wanted


def derive(
    task: Task, given: Mapping[str, Column], count: int, induced: bool = False
) -> Derivation:
    """Work out all that follows from a table's columns.

    Args:
        task: Its inputs are all in the result, blank if nothing gives them.
        given: The columns by the name of their quantity, in the task's units.
        count: The number of rows.
        induced: See `routes_of`.
    """
    nothing = np.broadcast_to(no_remarks(1), count)
    read = {name: Known(given[name], frozenset([name]), nothing) for name in given}
    if monitoring.is_monitoring(task) and "events" in given:
        given, quiet = monitoring.fill_quiet_periods(given)
        read = {name: replace(known, column=given[name]) for name, known in read.items()}
        read["events"] = replace(read["events"], assumptions=remark(quiet, _(monitoring.QUIET)))
    categories = {each.name for each in task.inputs if each.kind == "category"}
    work = Derivation({name: each for name, each in read.items() if name not in categories})
    blank = Known(Column.blank(count), frozenset(), nothing)
    for route in routes_of(task, induced):
        if all(source in work.known for source in route.sources):
            target = work.known.get(route.target, blank)
            work.known[route.target] = _follow(route, target, work, given)
    work.known = dict.fromkeys(task.input_names, blank) | read | work.known
    return work


def _follow(route: Route, target: Known, work: Derivation, given: Mapping[str, Column]) -> Known:
    """Fill the target's blank rows by one route, and compare its other rows with that route."""
    sources = [work.known[name] for name in route.sources]
    applies = np.logical_and.reduce([source.column.filled for source in sources])
    for name in set(route.unless) & work.known.keys():
        applies &= ~work.known[name].column.filled
    result = route.result([source.column for source in sources])
    origins = frozenset[str]().union(*(source.origins for source in sources))
    tolerance: np.ndarray | float = route.tolerance
    for source in sources:
        tolerance = np.maximum(tolerance, source.tolerance)

    blank = applies & ~target.column.filled
    faults = {
        row: _("cannot be derived, {name}: {reason}").format(name=name, reason=why)
        if name in given and row in given[name].faults
        else why
        for name, source in zip(route.sources, sources, strict=True)
        for row, why in source.column.faults.items()
        if blank[row]
    }
    if route.checked:
        compared = applies & ~np.isnan(target.column.values + result.values)
        apart = compared & _apart(target.column, result, np.maximum(tolerance, target.tolerance))
        if route.ratio and apart.any():
            measured = (target.assumptions == "") & (sources[0].assumptions == "")
            work.wrong_ratios.setdefault(route.ratio, apart & measured)
            apart &= ~measured
        if apart.any():
            count = int(compared.sum())
            work.conflicts.append(Conflict(route.target, target.origins, origins, apart, count))
            faults |= _disagreements(target, result, origins, apart)

    fill = blank & ~np.isnan(result.values)
    column = target.column.updated(fill, result).refusing(faults)
    if not fill.any():
        return replace(
            target, column=column, origins=target.origins | (origins if faults else set())
        )
    remarks = joined(*(source.assumptions for source in sources), remark(fill, _(route.remark)))
    return Known(
        column,
        target.origins | origins,
        np.where(fill, remarks, target.assumptions),
        np.where(fill, tolerance, target.tolerance),
    )


def _apart(first: Column, second: Column, tolerance: np.ndarray) -> np.ndarray:
    """Mark the rows where two values differ by more than their uncertainty and tolerance."""
    reach = first.half_ranges + second.half_ranges + 2 * (first.deviations + second.deviations)
    smaller = np.minimum(np.abs(first.values), np.abs(second.values))
    with np.errstate(invalid="ignore"):
        return np.abs(first.values - second.values) > reach + (tolerance - 1) * smaller


def _disagreements(
    target: Known, result: Column, origins: frozenset[str], rows: np.ndarray
) -> dict[int, str]:
    """Write a message for each marked row, whose quantity has two conflicting values."""
    others = _(", ").join(sorted(origins))
    message = _(
        "cannot be both {first:.4g} and {second:.4g}, as it is by {others} (correct the row, or "
        "leave a column out with --column unused=HEADER)"
    )
    return {
        row: message.format(
            first=target.column.values[row], second=result.values[row], others=others
        )
        for row in np.flatnonzero(rows).tolist()
    }
