"""What each setting may be, so that a slip stops a sweep before it starts."""

import re
from collections.abc import Callable
from typing import Any

from rockburst.errors import UserError
from rockburst.evaluation.scores import TUNABLE

Rule = tuple[Callable[[Any], object], str]


def _whole(low: int, high: int) -> Rule:
    return lambda v: type(v) is int and low <= v <= high, f"a whole number from {low} to {high:,}"


def _above(low: float, high: float = float("inf")) -> Rule:
    words = f"a number above {low}" + (f" and below {high}" if high < float("inf") else "")
    return lambda v: type(v) in (int, float) and low < v < high, words


def _one_of(*values: Any) -> Rule:
    return lambda v: v in values, "one of " + ", ".join(str(v or "null") for v in values)


def _optional(rule: Rule) -> Rule:
    return lambda v: v is None or rule[0](v), rule[1]


SEED = _whole(0, 2**31 - 1_001)
RULES: dict[str, Rule] = {
    "seed": SEED,
    "workers": _optional(_whole(1, 1024)),
    "cache_gb": _above(0),
    "registry.name": _optional(
        (lambda v: isinstance(v, str) and re.fullmatch(r"[\w.-]+", v), "letters, digits and . _ -")
    ),
    "cluster.jobs": _whole(1, 1000),
    "data.rows": _whole(1, 100_000),
    "data.seed": SEED,
    "protocol.name": _one_of("site", "rock", "paper"),
    "protocol.folds": _whole(3, 20),
    "protocol.repeats": _whole(1, 1000),
    "protocol.seed": SEED,
    "protocol.clean": (lambda v: type(v) is bool, "true or false"),
    "tuning.paper": _one_of(None, "ensembles", "shallow"),
    "tuning.search": _one_of(None, "random", "tpe"),
    "tuning.space": _one_of(None, "ensembles", "shallow"),
    "tuning.trials": _whole(1, 10_000),
    "tuning.folds": _whole(2, 20),
    "tuning.metric": _one_of(*TUNABLE),
    "fusion.steps": _whole(1, 10_000),
    "caution.level": _above(0, 1),
    "caution.risk": _above(0, 1),
    "promotion.confidence": _above(0, 1),
}


def check(key: str, value: Any) -> None:
    limit = key.startswith("promotion.at_")
    allowed, words = _above(-1) if limit else RULES.get(key, (lambda _: True, ""))
    if not allowed(value):
        raise UserError(f"{key} must be {words}, not {value!r}.")
