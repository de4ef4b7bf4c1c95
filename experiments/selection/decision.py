"""What promotion did after a sweep, as plain values that the sweep's record keeps."""

from dataclasses import dataclass, field
from typing import Any, Self

PASSED_OVER_SHOWN = 5


@dataclass(frozen=True)
class Holder:
    """The model version that holds an alias."""

    version: str
    run_id: str
    model: str
    """Its name on the leaderboard."""


@dataclass(frozen=True)
class PassedOver:
    """A run that ranks above the challenger, but may not be promoted."""

    run_id: str
    model: str
    reason: str


@dataclass(frozen=True)
class Decision:
    """What a sweep did with one registered model, and why."""

    name: str | None
    """The registered model. None if the sweep had nothing to offer to any."""
    reason: str
    champion: Holder | None = None
    """The champion after the sweep. Its run may be from another sweep, or a refit."""
    promoted: bool = False
    """Whether this sweep made it the champion."""
    challenger: Holder | None = None
    """The sweep's best eligible run."""
    passed_over: list[PassedOver] = field(default_factory=list)
    corrected: dict[str, float] = field(default_factory=dict)
    """The challenger's `rps` and `accuracy`, less the luck of having been chosen."""

    @classmethod
    def from_dict(cls, values: dict[str, Any]) -> Self:
        """Rebuild a decision from the result of `dataclasses.asdict`."""
        holders = {key: Holder(**values[key]) for key in ("champion", "challenger") if values[key]}
        passed_over = [PassedOver(**each) for each in values["passed_over"]]
        return cls(**{**values, **holders, "passed_over": passed_over})

    def lines(self) -> list[str]:
        """Put the decision into sentences."""
        if not self.name:
            return [f"Nothing was promoted: {self.reason}."]
        shown, more = self.passed_over[:PASSED_OVER_SHOWN], self.passed_over[PASSED_OVER_SHOWN:]
        lines = [f"passed over {each.model}: {each.reason}" for each in shown]
        if more:
            lines.append(f"passed over {len(more)} more")
        if self.challenger:
            lines.append(
                f"the challenger is version {self.challenger.version}, {self.challenger.model}"
            )
        if self.champion and (self.promoted or self.challenger):
            verb = "is now" if self.promoted else "stays"
            lines.append(f"the champion {verb} version {self.champion.version}: {self.reason}")
        else:
            lines.append(f"nothing was promoted: {self.reason}")
        return [f"{self.name}: {line}." for line in lines]
