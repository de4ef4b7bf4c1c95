"""A forward test as a careful user would write it without this project.

For each learner it runs a `TimeSeriesSplit` loop, and logs the params, the scores, the predictions
and a final model to MLflow. Of the project it uses only the learners' settings.
"""

import pickle
import sys
import warnings
from pathlib import Path

import mlflow
import mlflow.sklearn
import numpy as np
import pandas as pd
from sklearn import metrics
from sklearn.model_selection import TimeSeriesSplit
from sklearn.pipeline import Pipeline

from benchmarks.baseline import steps
from rockburst.learning.recipe import DEFAULT_RISK, MemberRecipe


def run(
    X: np.ndarray, y: np.ndarray, params: dict, member: MemberRecipe, pins: list[str] | None
) -> float:
    """Test one learner, log it as a run, and give its RPS (for two grades, Brier's score)."""
    chances = np.full(len(y), np.nan)
    for training, test in TimeSeriesSplit(5).split(X):
        model = Pipeline(steps(member.learner, member.seed)).fit(X[training], y[training])
        chances[test] = model.predict_proba(X[test])[:, 1]
    tested = ~np.isnan(chances)
    truth, chances = y[tested], chances[tested]
    warned = chances > DEFAULT_RISK
    scores = {
        "rps": metrics.brier_score_loss(truth, chances),
        "auc": metrics.roc_auc_score(truth, chances),
        "average_precision": metrics.average_precision_score(truth, chances),
        "hit_rate": metrics.recall_score(truth, warned),
        "false_alarm_rate": warned[truth == 0].mean(),
        "alarm_precision": metrics.precision_score(truth, warned, zero_division=0),
    }
    with mlflow.start_run():
        mlflow.log_params(params)
        mlflow.log_metrics(scores)
        mlflow.log_table(pd.DataFrame({"truth": truth, "chance": chances}), "predictions.json")
        mlflow.sklearn.log_model(
            Pipeline(steps(member.learner, member.seed)).fit(X, y),
            name="model",
            pip_requirements=pins,
            serialization_format="cloudpickle",
        )
    return scores["rps"]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    table = pd.read_csv(sys.argv[1])
    grades = table.pop(sys.argv[2]).to_numpy()
    inputs = pd.get_dummies(table).to_numpy(float)
    points = pickle.loads(Path("points.pkl").read_bytes())
    print(np.mean([run(inputs, grades, *point) for point in points]))
