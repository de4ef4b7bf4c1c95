"""KMSORF's search as a careful user would write it, on the rows and folds of ours."""

import pickle
import sys
from pathlib import Path

import optuna
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import PredefinedSplit, cross_val_score

from benchmarks.baseline import WORKERS

if __name__ == "__main__":
    rows, folds = pickle.loads(Path(sys.argv[1]).read_bytes())

    def score(trial: optuna.Trial) -> float:
        forest = RandomForestClassifier(
            bootstrap=trial.suggest_categorical("bootstrap", [True, False]),
            max_depth=trial.suggest_int("max_depth", 10, 50),
            min_samples_leaf=trial.suggest_int("min_samples_leaf", 1, 5),
            min_samples_split=trial.suggest_int("min_samples_split", 2, 10),
            n_estimators=trial.suggest_int("n_estimators", 500, 2500),
            random_state=0,
        )
        cv = PredefinedSplit(folds)
        return cross_val_score(forest, rows.inputs, rows.grades, cv=cv, n_jobs=WORKERS).mean()

    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=0))
    study.optimize(score, n_trials=50)
    print(study.best_value)
