"""Scores at a held-out site after a model has learned from some of that site's own cases."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pandas as pd

from rockburst.cases.rows import Rows
from rockburst.evaluation.predictions import Tested, learning_of, score_predictions
from rockburst.model.local.learning import Learning, Site

METRICS = (
    *("rps", "accuracy", "qwk"),
    *("plan_covers", "plan_over_by_two", "range_coverage", "range_width"),
)
MIN_SCORED = 3
"""A site counts only if it has this many cases beyond those that are logged."""
DRAWS = 4
LoggedAndScored = tuple[np.ndarray, np.ndarray]
"""The positions of the rows that are logged, and of those that are scored."""


def local_scores(tested: Tested, counts: Sequence[int], seed: int) -> dict[str, float]:
    """Score each held-out site after the model has learned from some of that site's cases.

    Args:
        tested: The ensembles of one split, and their results.
        counts: How many of a site's cases are logged. They are drawn at random, and are the
            same for every recipe.
        seed: That of the draws.

    Returns:
        Pairs of metrics such as `local_5_rps` and `local_5_rps_unshown`. The second is for the
        same scored rows, without learning.
    """
    tables: dict[int, list[pd.DataFrame]] = defaultdict(list)
    for learning, rows, probabilities in held_out_sites(tested):
        for count in {count for count in counts if len(rows) >= count + MIN_SCORED}:
            draws = random_splits(len(rows), count, DRAWS, [seed, int(rows.groups[0])])
            tables[count].append(answers(learning, rows, probabilities, draws))
    task = tested[0][0].split.task
    metrics: dict[str, float] = {}
    for count, by_site in sorted(tables.items()):
        table, prefix = pd.concat(by_site), f"local_{count}"
        for learned, suffix in ((True, ""), (False, "_unshown")):
            scores = score_predictions(table[table["learned"] == learned], task)
            metrics |= {f"{prefix}_{name}{suffix}": scores[name] for name in METRICS}
        metrics |= {f"{prefix}_sites": len(by_site), f"{prefix}_cases": len(table) / 2 / DRAWS}
    return metrics


def local_notes(counts: Sequence[int], metrics: dict[str, float]) -> list[str]:
    """Say which of these counts of logged cases no site was large enough to score."""
    return [
        f"No site has {count + MIN_SCORED} cases, so there is no score after {count} local cases."
        for count in counts
        if f"local_{count}_rps" not in metrics
    ]


def random_splits(size: int, logged: int, draws: int, seed: list[int]) -> list[LoggedAndScored]:
    """Divide `size` rows at random into `logged` rows and the rest, `draws` times over.

    With one seed, a longer log includes the rows of a shorter one.
    """
    rng = np.random.default_rng(seed)
    orders = [rng.permutation(size) for _ in range(draws)]
    return [(order[:logged], order[logged:]) for order in orders]


def answers(
    learning: Learning, rows: Rows, probabilities: np.ndarray, draws: Iterable[LoggedAndScored]
) -> pd.DataFrame:
    """Answer for the scored rows of one site, with and without learning from the logged rows.

    Each draw's scored rows appear twice in the table. The column `learned` tells them apart.
    """
    task, parts = learning.terms.task, []
    for logged, scored in draws:
        site = Site(learning, rows.inputs[logged], probabilities[logged], rows.grades[logged])
        both = {
            True: site.answer(rows.inputs[scored], probabilities[scored]),
            False: learning.caution.answer(probabilities[scored]),
        }
        about = {"row": scored, "site": rows.groups[scored], "truth": rows.grades[scored]}
        parts += [
            about | {"learned": np.full(len(scored), learned)} | answer.columns(task)
            for learned, answer in both.items()
        ]
    return pd.DataFrame({name: np.hstack([part[name] for part in parts]) for name in parts[0]})


def held_out_sites(tested: Tested) -> Iterator[tuple[Learning, Rows, np.ndarray]]:
    """Give each held-out site's rows and probabilities, with a `Learning` that never saw it."""
    for ensemble, trained in tested:
        learning = learning_of(ensemble, trained)
        rows = ensemble.split.rows[ensemble.split.mask(ensemble.without)]
        for own in pd.Series(rows.groups).groupby(rows.groups).indices.values():
            yield learning, rows[own], trained.probabilities[own]
