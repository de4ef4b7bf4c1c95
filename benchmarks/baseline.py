"""What a careful user would write without this project.

Each point is an imbalanced-learn pipeline, or scikit-learn's voting or stacking over several,
with the sweep's parameters and folds. Two joblib workers fit them and log one run and one model
each. Of the project it uses the points' settings and search spaces, the ratios, RPS, and two thin
wrappers of learners.
"""

import json
import pickle
import sys
import time
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from imblearn.pipeline import Pipeline
from joblib import Parallel, delayed
from scipy.stats import loguniform, uniform
from sklearn.ensemble import StackingClassifier, VotingClassifier
from sklearn.metrics import accuracy_score, f1_score, precision_score, recall_score
from sklearn.model_selection import (
    PredefinedSplit,
    RandomizedSearchCV,
    cross_val_predict,
    cross_val_score,
)
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from rockburst.cases.rows import Rows, group_folds
from rockburst.learning.recipe import Learner, MemberRecipe, Recipe
from rockburst.learning.scores import rps
from rockburst.task.loading import shipped_task

WORKERS = 2
WEIGHTED = {"precision": precision_score, "recall": recall_score, "f1": f1_score}


def steps(learner: Learner, seed: int) -> list[tuple[str, Any]]:
    seeded = {learner.seed_param: seed} if learner.seed_param else {}
    scaler = [("scale", StandardScaler())] * learner.scale
    return [*scaler, ("learner", learner.build(**seeded | learner.params))]


def pipeline(member: MemberRecipe) -> Pipeline:
    sampler = [("sample", member.sampler.build(random_state=member.seed))] if member.sampler else []
    ratios = FunctionTransformer(shipped_task().features, kw_args={"names": member.features})
    return Pipeline([*sampler, ("ratios", ratios), *steps(member.learner, member.seed)])


def searched(member: MemberRecipe, rows: Rows) -> Any:
    """Search the same space with the same budget, on three folds that keep sites whole."""
    tuning, model = member.tuning, pipeline(member)
    assert tuning
    space = {f"learner__{name}": values for name, values in tuning.space.items()}
    test: dict[str, Any] = {
        "scoring": lambda model, X, y: -rps(y, model.predict_proba(X)).mean(),
        "cv": PredefinedSplit(group_folds(rows.groups, 3, seed=0)),
    }
    if tuning.search.target.endswith(".RandomSampler"):
        drawn = {name: distribution(values) for name, values in space.items()}
        return RandomizedSearchCV(model, drawn, n_iter=tuning.trials, random_state=0, **test)

    import optuna

    from rockburst.learning.tuning import suggest

    def score(trial: optuna.Trial) -> float:
        model.set_params(**{name: suggest(trial, name, values) for name, values in space.items()})
        return cross_val_score(model, rows.inputs, rows.grades, **test).mean()

    study = optuna.create_study(direction="maximize", sampler=tuning.search.build(seed=0))
    study.optimize(score, n_trials=tuning.trials)
    return model.set_params(**study.best_params)


def distribution(values: Any) -> Any:
    if isinstance(values, list):
        return values
    low, high = values["low"], values["high"]
    if isinstance(low, int):
        spaced: Any = np.geomspace if values.get("log") else np.linspace
        return spaced(low, high + 1, 1000, False, dtype=int)
    return loguniform(low, high) if values.get("log") else uniform(low, high - low)


def fit(recipe: Recipe, rows: Rows, folds: np.ndarray) -> Any:
    members = [(member.learner.name, pipeline(member)) for member in recipe.members]
    inner, kind = PredefinedSplit(folds), recipe.fusion.target.rpartition(".")[2]
    if recipe.meta:
        meta = Pipeline(steps(recipe.meta, recipe.members[0].seed))
        model = StackingClassifier(members, meta, cv=inner)
    elif len(members) == 1:
        model = searched(recipe.members[0], rows) if recipe.members[0].tuning else members[0][1]
    elif kind == "Vote":
        seen = [cross_val_predict(each, rows.inputs, rows.grades, cv=inner) for _, each in members]
        weights = [weight(rows.grades, np.ravel(s), folds, **recipe.fusion.params) for s in seen]
        model = VotingClassifier(members, voting="soft", weights=weights)
    else:
        model = VotingClassifier(members, voting={"Equal": "soft", "Majority": "hard"}[kind])
    return model.fit(rows.inputs, rows.grades)


def weight(
    truth: np.ndarray, grade: np.ndarray, folds: np.ndarray, score: str, by_fold: bool = False
) -> float:
    if by_fold:
        return float(np.mean([np.mean((truth == grade)[folds == f]) for f in np.unique(folds)]))
    if score == "accuracy":
        return accuracy_score(truth, grade)
    return WEIGHTED[score](truth, grade, average="weighted")


def run(params: dict, recipe: Recipe, rows: Rows, folds: np.ndarray, pins: list[str]) -> dict:
    import mlflow.sklearn

    warnings.simplefilter("ignore")
    start, shares = time.perf_counter(), np.empty((len(rows), levels := rows.grades.max() + 1))
    for held in folds == np.unique(folds)[:, None]:
        model, asked = fit(recipe, rows[~held], folds[~held]), rows.inputs[held]
        soft = hasattr(model, "predict_proba")
        shares[held] = model.predict_proba(asked) if soft else np.eye(levels)[model.predict(asked)]
    accuracy = accuracy_score(rows.grades, shares.argmax(axis=1))
    scores = {"accuracy": accuracy, "rps": rps(rows.grades, shares).mean()}
    with mlflow.start_run(experiment_id="0"):
        mlflow.log_params(params)
        mlflow.log_metrics(scores)
        mlflow.sklearn.log_model(
            fit(recipe, rows, folds),
            name="model",
            pip_requirements=pins,
            serialization_format="cloudpickle",
        )
    return scores | {"seconds": time.perf_counter() - start}


def main() -> None:
    import mlflow

    points = pickle.loads(Path(sys.argv[1]).read_bytes())
    mlflow.MlflowClient().get_experiment("0")  # workers that create the store at once would crash
    print(json.dumps(Parallel(WORKERS, batch_size=1)(delayed(run)(*point) for point in points)))


if __name__ == "__main__":
    main()
