"""Scores at a held-out site after a model has been shown some of that site's own cases."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pandas as pd

from rockburst.cases.rows import Rows
from rockburst.evaluation.predictions import Tested, score_predictions
from rockburst.model.local.learning import Learning
from rockburst.model.local.terms import Terms

METRICS = (
    *("rps", "accuracy", "qwk"),
    *("plan_covers", "plan_over_by_two", "range_coverage", "range_width"),
)
MIN_SCORED = 3
"""A site counts only if it has this many cases beyond those that are shown."""
DRAWS = 4
Division = tuple[np.ndarray, np.ndarray]
"""The positions of the rows that are shown, and of those that are scored."""


def local_scores(tested: Tested, counts: Sequence[int], seed: int) -> dict[str, float]:
    """The metrics of one fold assignment, as `local_5_rps` and `local_5_rps_unshown`.

    The cases shown are drawn at random, and alike for every recipe. The second of each pair is
    for the same scored rows with none shown.
    """
    tables: dict[int, list[pd.DataFrame]] = defaultdict(list)
    for learning, rows, probabilities in held_out_sites(tested):
        for count in {count for count in counts if len(rows) >= count + MIN_SCORED}:
            splits = random_splits(len(rows), count, DRAWS, [seed, int(rows.groups[0])])
            tables[count].append(answers(learning, rows, probabilities, splits))
    task = tested[0][0].assignment.task
    metrics: dict[str, float] = {}
    for count, by_site in sorted(tables.items()):
        table, prefix = pd.concat(by_site), f"local_{count}"
        for learned, suffix in ((True, ""), (False, "_unshown")):
            scores = score_predictions(table[table["learned"] == learned], task)
            metrics |= {f"{prefix}_{name}{suffix}": scores[name] for name in METRICS}
        metrics |= {f"{prefix}_sites": len(by_site), f"{prefix}_cases": len(table) / 2 / DRAWS}
    return metrics


def local_notes(counts: Sequence[int], metrics: dict[str, float]) -> list[str]:
    return [
        f"No site has {count + MIN_SCORED} cases, so there is no score after {count} local cases."
        for count in counts
        if f"local_{count}_rps" not in metrics
    ]


def random_splits(size: int, shown: int, draws: int, seed: list[int]) -> list[Division]:
    """With one seed, the rows shown for a larger count include those for a smaller one."""
    rng = np.random.default_rng(seed)
    orders = [rng.permutation(size) for _ in range(draws)]
    return [(order[:shown], order[shown:]) for order in orders]


def answers(
    learning: Learning, rows: Rows, probabilities: np.ndarray, splits: Iterable[Division]
) -> pd.DataFrame:
    """For one site, each split's scored rows twice: as `learned` from those shown, and not."""
    task, stretches = learning.terms.task, learning.stretches(rows.inputs, probabilities)
    parts = []
    for shown, scored in splits:
        update = learning.update(stretches[shown], rows.grades[shown])
        both = {
            True: learning.informed.answer(update(stretches[scored])),
            False: learning.caution.answer(probabilities[scored]),
        }
        about = {"row": scored, "site": rows.groups[scored], "truth": rows.grades[scored]}
        parts += [
            about | {"learned": np.full(len(scored), learned)} | answer.columns(task)
            for learned, answer in both.items()
        ]
    return pd.DataFrame({name: np.hstack([part[name] for part in parts]) for name in parts[0]})


def held_out_sites(tested: Tested) -> Iterator[tuple[Learning, Rows, np.ndarray]]:
    """Each held-out site and its probabilities, with a `Learning` from the other folds alone."""
    for ensemble, trained in tested:
        assignment, recipe, seen = ensemble.assignment, ensemble.recipe, trained.held_out
        assert seen
        task, rows = assignment.task, assignment.rows[assignment.mask(ensemble.without)]
        terms = Terms(task, seen.rows.inputs, task.sources(recipe.members[0].features))
        caution = seen.calibrated(**recipe.caution)
        learning = Learning(terms, caution, seen)
        for own in pd.Series(rows.groups).groupby(rows.groups).indices.values():
            yield learning, rows[own], trained.probabilities[own]
