"""The out-of-fold answers of one split as a table, and their scores."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from rockburst.evaluation.arrivals import answer_in_turn
from rockburst.evaluation.ensemble import Ensemble, Trained
from rockburst.evaluation.forward import ForwardSplit, known_rows, rows_by_drive
from rockburst.evaluation.splits import Split
from rockburst.learning.importance import sampled
from rockburst.learning.scores import forecast_scores, rps
from rockburst.model.answer import GRADED, Answer
from rockburst.model.caution import Caution
from rockburst.model.held_out import HeldOut
from rockburst.model.local.learning import Learning
from rockburst.model.local.terms import Terms
from rockburst.task.definition import Task

Tested = list[tuple[Ensemble, Trained]]
"""For each test fold of a split, the ensemble that holds it out, and its result."""
NOT_GIVEN = -1
"""Stands for the plan and the range of an ensemble that was not calibrated."""


def predictions(tested: Tested) -> pd.DataFrame:
    """Tabulate each tested case of one split, with the answer of a model that never saw it.

    The columns are `fold`, `site`, `real`, the inputs, `truth`, the answer's columns, the case's
    `rps`, and `frequency_rps`, which is the RPS of the baseline. With two grades there is also
    `alarm_chance`. A model that learns as rows arrive has `rps_without_learning`.
    """
    split = tested[0][0].split
    cases = {
        "fold": split.folds,
        "site": split.sites,
        "real": split.real,
        **{name: cells.to_numpy() for name, cells in split.table.items()},
        "truth": split.rows.grades,
    }
    answers = pd.concat(part for pair in tested for part in _answers(*pair)).sort_index()
    answers["frequency_rps"] = rps(split.rows.grades, split.baseline())[answers.index]
    return pd.DataFrame(cases).join(answers, how="inner").reset_index(drop=True)


def learning_of(ensemble: Ensemble, trained: Trained) -> Learning:
    """Set up how a tested ensemble learns from a log, from its own training rows alone."""
    task, held_out = ensemble.split.task, trained.held_out
    assert held_out
    terms = Terms(task, held_out.rows.inputs, task.sources(ensemble.recipe.members[0].features))
    return Learning(terms, _caution(ensemble, held_out), held_out)


def _answers(ensemble: Ensemble, trained: Trained) -> Iterator[pd.DataFrame]:
    """Give one ensemble's answers for its held-out rows, indexed by their places in the split."""
    split, probabilities = ensemble.split, trained.probabilities
    held = np.flatnonzero(split.mask(ensemble.without))
    if not trained.held_out:
        lacking = np.full(len(held), NOT_GIVEN)
        answer = Answer(probabilities, probabilities.argmax(axis=1), lacking, lacking, lacking)
        yield _table(split, held, answer, probabilities)
    elif isinstance(split, ForwardSplit) and split.protocol.learning:
        learning = learning_of(ensemble, trained)
        for own in rows_by_drive(split.drives[held]):
            rows, unlearned = split.rows[held[own]], probabilities[own]
            known = known_rows(split.steps[held[own]], split.protocol.gap)
            answer = answer_in_turn(learning, rows.inputs, unlearned, rows.grades, known)
            # An update starts from calibrated chances, so only rows before the first need it.
            calibrated = unlearned @ learning.caution.calibration
            chances = np.where(known[:, None] > 0, answer.probabilities, calibrated)
            table = _table(split, held[own], answer, chances)
            yield table.assign(rps_without_learning=rps(rows.grades, unlearned))
    else:
        caution = _caution(ensemble, trained.held_out)
        chances = probabilities @ caution.calibration
        yield _table(split, held, caution.answer(probabilities), chances)


def _table(split: Split, rows: np.ndarray, answer: Answer, chances: np.ndarray) -> pd.DataFrame:
    """Lay out the answer for some rows of a split. `chances` are the calibrated probabilities."""
    columns = answer.columns(split.task)
    columns["rps"] = rps(split.rows.grades[rows], answer.probabilities)
    if len(split.task.grades) == 2:
        # A row is warned of at any risk below this, and always if the worse grade is likelier.
        columns["alarm_chance"] = np.maximum(chances[:, 1], answer.grade).round(12)
    return pd.DataFrame(columns, rows)


def _caution(ensemble: Ensemble, held_out: HeldOut) -> Caution:
    """Calibrate a tested ensemble.

    The first folds of a short forward test may have too few earlier answers for the range's
    level. They get the highest level that those support, and are scored as they are.
    """
    settings, answers = ensemble.recipe.caution, len(held_out.rows)
    level = min(settings["level"], answers / (answers + 1))
    return held_out.calibrated(risk=settings["risk"], level=level)


def score_predictions(table: pd.DataFrame, task: Task) -> dict[str, float]:
    """Score a table from `predictions`, with all its folds pooled."""
    truth, probabilities = table["truth"].to_numpy(), table[list(task.probability_names)].to_numpy()
    if "plan_for" not in table or table["plan_for"].eq(NOT_GIVEN).any():
        return forecast_scores(truth, probabilities, task.grade_names)
    return Answer(probabilities, *(table[name].to_numpy() for name in GRADED)).scores(truth, task)


def permutation_importances(tested: Tested) -> dict[str, float]:
    """Measure how much the RPS of the held-out folds rises when each feature is permuted."""
    losses, sizes = [], []
    for ensemble, trained in tested:
        truth = ensemble.split.rows.grades[ensemble.split.mask(ensemble.without)]
        assert trained.permuted is not None
        losses.append(rps(truth[sampled(len(truth))], trained.permuted).mean(axis=1))
        sizes.append(len(truth))
    intact, *permuted = np.average(losses, axis=0, weights=sizes)
    features = tested[0][0].recipe.members[0].features
    return {name: float(loss - intact) for name, loss in zip(features, permuted, strict=True)}
