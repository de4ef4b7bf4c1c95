"""Adapting a sampler to grades that are too small for its settings, and saying how.

Where the library's own settings work, its result is returned untouched. A sampler is never
swapped for another.
"""

from contextlib import suppress
from typing import Any

import numpy as np
from imblearn.combine import SMOTEENN, SMOTETomek
from imblearn.over_sampling import ADASYN, SMOTE, KMeansSMOTE
from imblearn.over_sampling.base import BaseOverSampler
from sklearn.base import clone

from rockburst.errors import Inapplicable

REFUSALS = (RuntimeError, ValueError)


def fit_resample(
    sampler: Any, inputs: np.ndarray, grades: np.ndarray
) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """Run a sampler, and relax its settings if the grades are too small for them.

    Returns:
        The sampled inputs, their grades, and a note for each setting that was changed.

    Raises:
        Inapplicable: If the sampler cannot work on these rows with any setting.
    """
    try:
        return *_sampled(sampler, inputs, grades), []
    except REFUSALS as error:
        refusal = Inapplicable(f"{type(sampler).__name__} cannot sample these rows: {error}")
    if isinstance(sampler, SMOTEENN | SMOTETomek) and sampler.smote is None:
        strategy, seed = sampler.sampling_strategy, sampler.random_state
        sampler.smote = SMOTE(sampling_strategy=strategy, random_state=seed)
    oversampler = getattr(
        sampler, "smote", sampler
    )  # the part of a combined sampler that adds rows
    if isinstance(oversampler, BaseOverSampler):
        with suppress(*REFUSALS):
            notes = _fit_small_grades(oversampler, inputs, grades)
            for changes, note in _relaxations(oversampler, len(grades)):
                oversampler.set_params(**changes)
                with suppress(*REFUSALS):
                    return *_sampled(sampler, inputs, grades), notes + note
    raise refusal


def _sampled(sampler: Any, inputs: np.ndarray, grades: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Run a sampler and give its inputs and grades. Raise `ValueError` if no row is left."""
    inputs, grades = sampler.fit_resample(inputs, grades)
    if not len(grades):
        raise ValueError("it leaves no row")
    return np.asarray(inputs, float), np.asarray(grades, int)


def _fit_small_grades(oversampler: Any, inputs: np.ndarray, grades: np.ndarray) -> list[str]:
    """Leave alone the grades that cannot grow, and seek no more neighbours than there are."""
    counts, notes = np.bincount(grades), []
    added = clone(oversampler).fit(inputs, grades).sampling_strategy_
    wanted = {grade: counts[grade] + more for grade, more in added.items() if more}
    if any(counts[grade] == 1 for grade in wanted):
        notes.append("the sampler left a grade with one row as it was")
        wanted = {grade: size for grade, size in wanted.items() if counts[grade] > 1}
    smallest = int(counts[list(wanted)].min(initial=len(grades)))
    limits = {
        "k_neighbors": smallest - 1,
        "n_neighbors": smallest - 1,
        "m_neighbors": len(grades) - 1,
    }
    for name, most in limits.items():
        current = getattr(oversampler, name, None)
        if isinstance(current, int) and current > most:
            oversampler.set_params(**{name: most})
            notes.append(f"the sampler lowered {name} to {most}")
    # ADASYN refuses a grade that is nearly large enough, or that stands apart from the others.
    if isinstance(oversampler, ADASYN):
        refused = [g for g in wanted if not _works(oversampler, {g: wanted[g]}, inputs, grades)]
        if refused:
            notes.append("the sampler left a grade as it was, finding no row to add")
        wanted = {grade: size for grade, size in wanted.items() if grade not in refused}
    oversampler.set_params(sampling_strategy=wanted)
    return notes


def _works(oversampler: Any, strategy: dict, inputs: np.ndarray, grades: np.ndarray) -> bool:
    """Tell whether the sampler can grow the grades to the sizes in `strategy`."""
    with suppress(*REFUSALS):
        clone(oversampler).set_params(sampling_strategy=strategy).fit_resample(inputs, grades)
        return True
    return False


def _relaxations(oversampler: Any, rows: int) -> list[tuple[dict, list[str]]]:
    """List settings to try in turn. KMeansSMOTE needs enough of each grade in some cluster."""
    steps: list[tuple[dict, list[str]]] = [({}, [])]
    if not isinstance(oversampler, KMeansSMOTE):
        return steps
    most = oversampler.kmeans_estimator or 8  # the library's default
    if isinstance(most, int):
        for clusters in range(min(most, rows), 0, -1):
            note = f"the sampler used {clusters} clusters with no balance threshold"
            steps.append(({"kmeans_estimator": clusters, "cluster_balance_threshold": 0.0}, [note]))
    return steps
