"""What a model has learned from a site's log, in numbers and in sentences."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from rockburst.model.answer import Answer
from rockburst.model.fitted import Model
from rockburst.task.definition import Task
from rockburst.task.text import some

CONFIDENCE = 0.9
UNLIKELY = 0.05
"""A logged grade is a surprise if it has less than this chance, and is two grades out."""


@dataclass(frozen=True, eq=False)
class Learned:
    task: Task
    grades: np.ndarray
    """Those that were observed, from 0."""
    with_learning: Answer
    """For each logged stretch, from those before it alone."""
    without_learning: Answer
    shift: float
    """By how many grades the log is harder, on average, than the model expected without it."""
    interval: tuple[float, float]
    """The shift's 90% interval, which takes the stretches as independent."""
    surprises: np.ndarray
    """The positions in the log of grades that fit neither the model nor the rest of the log."""

    @property
    def scores(self) -> dict[str, dict[str, float]]:
        """The metrics on the log, `with` and `without` learning."""
        answers = {"with": self.with_learning, "without": self.without_learning}
        return {name: answer.scores(self.grades, self.task) for name, answer in answers.items()}

    @property
    def verdict(self) -> Literal["harder", "milder", "unclear"]:
        low, high = self.interval
        return "harder" if low > 0 else "milder" if high < 0 else "unclear"

    def lines(self, labels: Sequence[str] | None = None) -> list[str]:
        """Plain sentences. `labels` are what the reader calls the logged stretches."""
        if len(self.grades) == 1:
            return ["Learned from 1 logged stretch, which is too few to tell how the site bursts."]
        lines = [f"Learned from {len(self.grades):,} logged stretches. {self._severity()}"]
        lines.append(self._record())
        if len(self.surprises):
            names = [f"no. {row + 1}" if labels is None else labels[row] for row in self.surprises]
            lines.append(
                "Check these logged grades, which fit neither the model nor the rest of the log: "
                f"{some(names)}."
            )
        return lines

    def _severity(self) -> str:
        low, high = self.interval
        opening = {
            "harder": "This site bursts harder than the model's training cases",
            "milder": "This site is milder than the model's training cases",
            "unclear": "This site is not clearly harder or milder than the model's training cases",
        }
        return (
            f"{opening[self.verdict]}: its grades are {self.shift:+.2f} from those expected, on "
            f"average ({CONFIDENCE:.0%} interval {low:+.2f} to {high:+.2f})."
        )

    def _record(self) -> str:
        learned, plain = self.scores.values()
        return (
            "With each logged stretch forecast before it was seen, the grade was right for "
            f"{learned['accuracy']:.0%} with learning and {plain['accuracy']:.0%} without "
            f"(RPS {learned['rps']:.3f} and {plain['rps']:.3f}; lower is better). The plan was "
            f"enough for {learned['plan_covers']:.0%} and {plain['plan_covers']:.0%}, and two "
            f"grades too high for {learned['plan_over_by_two']:.0%} and "
            f"{plain['plan_over_by_two']:.0%}."
        )


def summarise(model: Model) -> Learned:
    """What a model from `Model.learning_from` has learned."""
    if not (site := model.site):
        raise ValueError("This model has learned from no graded stretch.")
    grades, levels = site.grades, np.arange(len(model.task.grades))
    lacking = model.learning.terms.lacking(site.inputs)
    fitted = site.probabilities(site.inputs, site.unlearned)
    unlikely = fitted[np.arange(len(grades)), grades] < UNLIKELY
    return Learned(
        model.task,
        grades,
        site.in_turn(model.risk).widened(lacking),
        model.caution.answer(site.unlearned, model.risk).widened(lacking),
        *mean_shift(grades, site.unlearned @ model.caution.calibration),
        surprises=np.flatnonzero(unlikely & (np.abs(grades - fitted @ levels) > 1.5)),
    )


def mean_shift(grades: np.ndarray, chances: np.ndarray) -> tuple[float, tuple[float, float]]:
    """Observed less expected grades, with a t interval no narrower than the chances imply."""
    from scipy.special import stdtrit

    levels, count = np.arange(chances.shape[1]), len(grades)
    expected = chances @ levels
    excess, half = grades - expected, np.inf
    if count > 1:
        variance = max(excess.var(ddof=1), np.mean(chances @ levels**2 - expected**2))
        half = stdtrit(count - 1, (1 + CONFIDENCE) / 2) * np.sqrt(variance / count)
    low, high = np.clip(excess.mean() + np.array([-half, half]), -levels[-1], levels[-1])
    return float(excess.mean()), (float(low), float(high))
