"""Out-of-fold probabilities of two AutoML systems, on the folds that `new_site` writes.

This file imports nothing of the project, so it runs in an environment of its own.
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
    from autogluon.tabular import TabularPredictor

    # AutoGluon makes one bag of each group, so whole sites are first dealt into its usual eight.
    bag = np.empty(len(train), int)
    for number, (_, held) in enumerate(GroupKFold(BAGS).split(train, groups=train["site"])):
        bag[held] = number
    with TemporaryDirectory() as folder:
        predictor = TabularPredictor(
            "truth", "multiclass", "log_loss", path=folder, groups="bag", verbosity=1
        ).fit(
            train[[*FEATURES, "truth"]].assign(bag=bag),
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
    from flaml import AutoML

    model = AutoML(metric="log_loss", time_budget=20, n_jobs=1, seed=0, verbose=0)
    model.fit(
        train[FEATURES],
        train["truth"],
        task="classification",
        eval_method="cv",
        split_type="group",
        groups=train["site"].to_numpy(),
    )
    return model.predict_proba(test[FEATURES])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds folds.csv, and receives peers.csv")
    parser.add_argument("--assignments", type=int, default=1, help="each takes seven minutes")
    options = parser.parse_args()
    folder, folds = options.folder, pd.read_csv(options.folder / "folds.csv")
    tables = []
    for (repeat, fold), test in folds[folds["repeat"] < options.assignments].groupby(
        ["repeat", "fold"]
    ):
        train = folds[(folds["repeat"] == repeat) & (folds["fold"] != fold)].reset_index()
        for peer in (autogluon, flaml):
            answer = pd.DataFrame(peer(train, test), test.index, PROBABILITIES)
            tables.append(test[["repeat", "fold", "case"]].join(answer).assign(model=peer.__name__))
        print(f"Assignment {repeat}, fold {fold}: done", flush=True)
    pd.concat(tables).to_csv(folder / "peers.csv", index=False)


if __name__ == "__main__":
    main()
