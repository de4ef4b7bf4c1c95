"""What a missing σt or Wet costs at a new site: `python -m benchmarks.missing_inputs [KEY=VALUE…]`.

For each site fold, a whole model is built without that fold. It then answers the fold's cases
with some inputs blanked, through the same code that serves engineers.
"""

import sys
from collections.abc import Iterator

import numpy as np
import pandas as pd

from experiments.grid import read_grid
from rockburst.evaluation import Evaluation
from rockburst.fits import Job, unpack
from rockburst.model import Model
from rockburst.protocols import Assignment
from rockburst.recipe import Recipe
from rockburst.schema import INPUTS
from rockburst.scores import caution_scores, forecast_scores

CHAMPION = ("data=published", "learner=ordinal", "fusion=vote_equal")
BLANKED = {"nothing": (), "sigma_t": ("sigma_t",), "wet": ("wet",), "both": ("sigma_t", "wet")}
SHOWN = ["rps", "accuracy", "plan_strong_recall", "plan_over_by_two"]
SHOWN += ["range_coverage", "range_width"]


def costs(evaluation: Evaluation) -> pd.DataFrame:
    """Scores by what is missing: folds pooled, then the mean over the fold assignments."""
    scores = [row for each in evaluation.assignments for row in _scores(evaluation.recipe, each)]
    return pd.DataFrame(scores).groupby("missing", sort=False)[SHOWN].mean()


def _scores(recipe: Recipe, assignment: Assignment) -> Iterator[dict]:
    folds = [assignment.folds == test for test in assignment.tests]
    models = [_trained(recipe, assignment, ~held) for held in folds]
    truth = np.concatenate([assignment.rows.grades[held] for held in folds])
    for missing, names in BLANKED.items():
        inputs = np.where(np.isin(INPUTS, names), np.nan, assignment.rows.inputs)
        answers = [model.answer(inputs[held]) for model, held in zip(models, folds, strict=True)]
        probabilities, *cautious = (
            np.concatenate([getattr(answer, name) for answer in answers])
            for name in ("probabilities", "plan_for", "grade_low", "grade_high")
        )
        scores = forecast_scores(truth, probabilities) | caution_scores(truth, *cautious)
        yield {"missing": missing, **scores}


def _trained(recipe: Recipe, assignment: Assignment, train: np.ndarray) -> Model:
    results: dict[str, object] = {}

    def run(job: Job) -> object:
        if job.key not in results:
            results[job.key] = job(run)
        return results[job.key]

    rows = assignment.rows[train]
    inner = Assignment(rows, *(x[train] for x in (assignment.folds, assignment.sites, train)))
    evaluation = Evaluation(recipe, [inner])
    members = [unpack(fit(run)[1]) for fit in evaluation.finals]
    cases = pd.DataFrame(rows.inputs, columns=list(INPUTS))
    return Model(members, unpack(evaluation(run).head), cases, card={})


if __name__ == "__main__":
    for point in read_grid([*CHAMPION, *sys.argv[1:]]).points:
        print(point.name, costs(point.evaluation()).round(3).to_string(), sep="\n")
