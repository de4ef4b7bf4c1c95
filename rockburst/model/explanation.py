"""What stands behind an answer: what each input adds to it, and the cases that are most like it."""

from itertools import permutations

import numpy as np
import pandas as pd

from rockburst.model.fitted import Model
from rockburst.task.measurements import Measurements

EXACT_INPUTS = 5
"""Up to this many inputs, contributions are averaged over every order of adding them."""
ORDERS = 8


def typical(model: Model, mildest: bool = False) -> np.ndarray:
    """Give the training cases' median of each number, and their commonest of each category.

    With `mildest`, only the cases of the mildest grade count.
    """
    inputs, grades = model.training.inputs, model.training.grades
    inputs = inputs[grades == grades.min()] if mildest else inputs
    cases = pd.DataFrame(inputs, columns=list(model.task.input_names))
    return np.array(
        [
            values.mode().min() if model.task.is_category(name) else values.dropna().median()
            for name, values in cases.items()
        ]
    )


def contributions(model: Model, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Work out what each row's inputs add to the probabilities of a typical mild case.

    These are Shapley values: the change as an input goes from its typical value to the row's,
    averaged over the orders in which the inputs could go. An input that a row lacks is lacking in
    its typical case too, so it adds nothing: not measuring a rock does not make it safer.

    Returns:
        The typical case's probabilities as (rows, grades), and what is added to them as (rows,
        inputs, grades). Together they make up the probabilities of exactly these inputs.
    """
    count = len(model.task.inputs)
    orders = _orders(np.flatnonzero(np.isin(model.task.input_names, model.used)))
    # After each step of each order, some inputs are the row's own. Each such set is answered once.
    changed = np.zeros((len(orders), orders.shape[1] + 1, count), bool)
    for step, columns in enumerate(orders.T, 1):
        changed[np.arange(len(orders)), step:, columns] = True
    sets, paths = np.unique(changed.reshape(-1, count), axis=0, return_inverse=True)
    mixed = np.where(sets[:, None] | np.isnan(inputs), inputs, typical(model, mildest=True))
    answers = model.probabilities(Measurements.exact(mixed.reshape(-1, count)))
    answers = answers.reshape(len(sets), len(inputs), -1)
    added = np.zeros((count, *answers.shape[1:]))
    for order, path in zip(orders, paths.reshape(len(orders), -1), strict=True):
        added[order] += np.diff(answers[path], axis=0) / len(orders)
    return answers[0], added.swapaxes(0, 1)


def nearest_cases(model: Model, inputs: np.ndarray, count: int = 3) -> np.ndarray:
    """Find, for each row, the positions in `model.cases` of the cases nearest to it."""
    task, cases = model.task, model.training.inputs
    kinds = [task.input_names.index(name) for name in model.used if task.is_category(name)]
    place = model.flags.position if len(kinds) < len(model.used) else np.zeros_like
    points, nearest = place(cases), []
    for row, point in zip(inputs, place(inputs), strict=True):
        # Another category is as far away as one standard deviation of a number.
        gaps = np.sum((points - point) ** 2, axis=1) + np.sum(cases[:, kinds] != row[kinds], axis=1)
        nearest.append(np.argsort(gaps, kind="stable")[:count])
    return np.array(nearest)


def _orders(inputs: np.ndarray) -> np.ndarray:
    """List every order of a few inputs, or seeded orders and their reverses for many."""
    if len(inputs) <= EXACT_INPUTS:
        return np.array(list(permutations(inputs)))
    drawn = np.random.default_rng(0).permuted(np.tile(inputs, (ORDERS, 1)), axis=1)
    return np.vstack([drawn, drawn[:, ::-1]])
