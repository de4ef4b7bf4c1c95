"""Refusing a condition of promotion on a metric that no run of the sweep could have."""

import re
from collections.abc import Iterable

import numpy as np

from experiments.config.options import Config, suggestion
from rockburst.errors import UserError
from rockburst.model.answer import GRADED, Answer
from rockburst.task.definition import Task

BESIDES_SCORES = ("frequency_rps", "train_accuracy", "reversal", "plan_reversal", "site_rps")
OPEN_ENDED = re.compile(r"^(weight\.|(paper_)?importance\.|local_)|_[0-9A-F]{2}")
"""Metrics that are named after a member, a feature, a count, or a grade with an escaped sign."""


def check_conditions(promotion: Config, tasks: Iterable[Task]) -> None:
    """Raise a `UserError` if a limit in `promotion` names a metric that these tasks never give."""
    known = {*BESIDES_SCORES, *(name for task in tasks for name in _score_names(task))}
    for bound in ("at_least", "at_most"):
        for name, limit in promotion[bound].items():
            if limit is not None and name not in known and not OPEN_ENDED.search(name):
                raise UserError(
                    f"promotion.{bound}.{name}: no run has that metric.{suggestion(name, known)}"
                )


def _score_names(task: Task) -> Iterable[str]:
    """The names of the scores of a test in which every grade occurs."""
    truth = np.arange(len(task.grades))
    return Answer(np.eye(len(truth)), *[truth] * len(GRADED)).scores(truth, task)
