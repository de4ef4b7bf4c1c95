"""Oversampling that adapts to small grades, and says how."""

from typing import Any

import numpy as np
from scipy.spatial import KDTree

from rockburst.cases.rows import Rows
from rockburst.errors import Inapplicable
from rockburst.recipe import Component


def oversample(rows: Rows, sampler: Component | None, seed: int) -> tuple[Rows, list[str]]:
    """The rows followed by new ones, and notes on what the sampler had to adapt.

    Only the measured inputs are sampled, so the ratios of a new row agree with its inputs.
    A new row joins the group of the nearest real row of its grade.
    """
    if sampler is None:
        return rows, []
    counts = np.bincount(rows.grades)
    model, notes = sampler.build(random_state=seed), []
    interpolates = "k_neighbors" in model.get_params()
    small = np.flatnonzero((counts > interpolates) & (counts < counts.max()))
    if interpolates and (counts == 1).any():
        notes.append("the sampler left a grade with one row as it was")
    if not len(small):
        return rows, notes
    model.set_params(sampling_strategy=dict.fromkeys(small.tolist(), int(counts.max())))
    if interpolates:
        limits = {"k_neighbors": int(counts[small].min()) - 1, "m_neighbors": len(rows) - 1}
        lowered = {k: most for k, most in limits.items() if model.get_params().get(k, 0) > most}
        model.set_params(**lowered)
        notes += [f"the sampler lowered {name} to {value}" for name, value in lowered.items()]

    scale = rows.inputs.std(axis=0)
    scale[scale == 0] = 1
    scaled = rows.inputs / scale
    inputs, grades = _resample(model, scaled, rows.grades, notes)
    inputs, grades = inputs[len(rows) :], grades[len(rows) :]
    groups = np.empty(len(grades), rows.groups.dtype)
    for grade in np.unique(grades):
        real, new = rows.grades == grade, grades == grade
        groups[new] = rows.groups[real][KDTree(scaled[real]).query(inputs[new])[1]]
    sampled = Rows(
        np.vstack([rows.inputs, inputs * scale]),
        np.r_[rows.grades, grades],
        np.r_[rows.groups, groups],
    )
    return sampled, notes


def _resample(
    model: Any, inputs: np.ndarray, grades: np.ndarray, notes: list[str]
) -> tuple[np.ndarray, np.ndarray]:
    if "kmeans_estimator" not in model.get_params():
        return model.fit_resample(inputs, grades)
    # KMeansSMOTE gives up unless each small grade has enough rows in some cluster.
    clusters = min(model.kmeans_estimator or 8, len(grades))
    relaxed = [
        {"kmeans_estimator": count, "cluster_balance_threshold": 0.0}
        for count in range(clusters, 0, -1)
    ]
    for changes in [{}, *relaxed]:
        try:
            sampled = model.set_params(**changes).fit_resample(inputs, grades)
        except (RuntimeError, ValueError):
            continue
        if changes:
            notes.append(
                f"the sampler used {model.kmeans_estimator} clusters with no balance threshold"
            )
        return sampled
    raise Inapplicable("KMeansSMOTE found no cluster with distinct rows of a small grade")
