"""The `protocol` axis: how a point is tested, which depends on its cases as well as its config."""

from collections.abc import Collection

from experiments.config.checks import schema
from rockburst.cases.table import Cases
from rockburst.errors import UserError
from rockburst.evaluation.forward import ForwardProtocol
from rockburst.evaluation.protocols import protocol_name
from rockburst.learning.recipe import Protocol


def make_protocol(given: schema.Protocol, cases: Cases) -> Protocol:
    """Choose the protocol for these cases, and keep only the settings that apply to it."""
    name = protocol_name(cases, given.name)
    if name == "time":
        return ForwardProtocol(folds=given.folds, gap=given.gap, learning=given.learning)
    clean = given.clean and name == "paper"
    local_cases = tuple(sorted(set(given.local_cases))) if name == "site" else ()
    normalise = given.normalise and name == "paper" and not clean
    return Protocol(name, given.folds, given.repeats, given.seed, clean, local_cases, normalise)


def check_protocol_settings(
    settings: schema.Settings, typed: Collection[str], used: Collection[str]
) -> None:
    """Refuse a setting that none of a sweep's protocols has a use for.

    Args:
        settings: Those of one point.
        typed: The keys that were given on the command line.
        used: The names of the protocols that the sweep's points are tested by.
    """
    given = settings.protocol
    if given.local_cases and "site" not in used:
        raise UserError(
            "protocol.local_cases needs protocol=site, and cases that name their sites."
        )
    forward_only = {
        "data.order": settings.data.order,
        "protocol.gap": given.gap,
        "protocol.learning": given.learning,
    }
    shuffled_only = {"protocol.repeats": given.repeats > 1, "protocol.seed": given.seed}
    for key, value in forward_only.items():
        if value and "time" not in used:
            raise UserError(f"{key} has no effect without protocol=time.")
    for key, value in shuffled_only.items():
        if value and key in typed and set(used) == {"time"}:
            raise UserError(
                f"{key} has no effect: these cases are tested forward (protocol=time), and there "
                "is only one way to do that."
            )
