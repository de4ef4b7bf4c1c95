"""Out-of-fold probabilities of two AutoML systems, on the folds that `new_site` writes.

This file imports nothing of the project, so it runs in an environment of its own:

    python -m benchmarks.new_site results    # writes the folds
    python3 -m venv .venv-peers && .venv-peers/bin/pip install -r benchmarks/peers-requirements.txt
    .venv-peers/bin/python benchmarks/peers.py results
    python -m benchmarks.new_site results    # logs the peers and the champion
    python -m experiments.compare "nested champion" autogluon flaml

Both systems are told the sites, minimise log loss and get one core. AutoGluon runs without
stacking, neural networks or foundation models.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn.model_selection import GroupKFold

FEATURES = ["sigma_theta", "sigma_c", "sigma_t", "wet", "stress_ratio", "brittleness"]
PROBABILITIES = ["p_none", "p_light", "p_moderate", "p_strong"]
BAGS = 8


def autogluon(train: pd.DataFrame, test: pd.DataFrame) -> np.ndarray:
    """Fit AutoGluon on the training cases, and give the test cases' probabilities."""
    from autogluon.tabular import TabularPredictor

    # AutoGluon makes one bag of each group, so whole sites are first dealt into its usual eight.
    bag = np.empty(len(train), int)
    for number, (_, held) in enumerate(GroupKFold(BAGS).split(train, groups=train["site"])):
        bag[held] = number
    with TemporaryDirectory() as folder:
        predictor = TabularPredictor(
            "grade", "multiclass", "log_loss", path=folder, groups="bag", verbosity=1
        ).fit(
            train[[*FEATURES, "grade"]].assign(bag=bag),
            presets="best_quality",
            time_limit=60,
            num_stack_levels=0,
            dynamic_stacking=False,
            excluded_model_types=["NN_TORCH", "FASTAI"],
            num_cpus=1,
            num_gpus=0,
            ag_args_ensemble={"fold_fitting_strategy": "sequential_local"},
        )
        return predictor.predict_proba(test[FEATURES]).to_numpy()


def flaml(train: pd.DataFrame, test: pd.DataFrame) -> np.ndarray:
    """Fit FLAML on the training cases, and give the test cases' probabilities."""
    from flaml import AutoML

    model = AutoML(metric="log_loss", time_budget=20, n_jobs=1, seed=0, verbose=0)
    model.fit(
        train[FEATURES],
        train["grade"],
        task="classification",
        eval_method="cv",
        split_type="group",
        groups=train["site"].to_numpy(),
    )
    return model.predict_proba(test[FEATURES])


def main() -> None:
    """Predict each fold from the others, and write one file of probabilities for each peer."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds folds.csv, and receives a file a peer")
    folder = parser.parse_args().folder
    cases = pd.read_csv(folder / "folds.csv", index_col="case")
    for peer in (autogluon, flaml):
        tables = []
        for fold, test in cases.groupby("fold_0"):
            probabilities = peer(cases.drop(index=test.index).reset_index(), test)
            tables.append(
                pd.DataFrame(probabilities, test.index, PROBABILITIES).assign(fold_0=fold)
            )
            print(f"{peer.__name__}, fold {fold}: done", flush=True)
        pd.concat(tables).to_csv(folder / f"{peer.__name__}.csv")


if __name__ == "__main__":
    main()
