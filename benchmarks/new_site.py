"""The champion against its peers: `python -m benchmarks.new_site FOLDER [KEY=VALUE…]`.

It writes `folds.csv` for `peers.py`, and compares with `peers.csv` if the folder has one.
"""

import argparse
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.nested import mean_scores, outer_folds
from experiments.selection.ranking import DRAWS, INTERVAL
from rockburst.evaluation.scores import forecast_scores
from rockburst.features import derive
from rockburst.schema import FEATURES, INPUTS, PROBABILITIES

COMPARED = ["accuracy", "qwk", "rps"]


def bootstrap(answers: pd.DataFrame) -> pd.DataFrame:
    """The scores on each draw of sites. The draws are the same for every model."""
    answers = answers.sort_values(["repeat", "case"])
    truth, repeat = answers["truth"].to_numpy(), answers["repeat"].to_numpy()
    probabilities = answers[list(PROBABILITIES)].to_numpy()
    site, names = pd.factorize(answers["site"], sort=True)
    draws = np.random.default_rng(0).multinomial(len(names), [1 / len(names)] * len(names), DRAWS)
    scores = [
        {"draw": number} | forecast_scores(truth[rows], probabilities[rows])
        for number, counts in enumerate(draws)
        for each in np.unique(repeat)
        for rows in [np.repeat(np.arange(len(site)), counts[site] * (repeat == each))]
    ]
    return pd.DataFrame(scores).groupby("draw")[COMPARED].mean()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("overrides", nargs="*")
    options = parser.parse_args()
    folds = outer_folds(options.overrides)
    ours = pd.concat(fold.answers() for fold in folds)
    print("Champions:", dict(Counter(fold.name for fold in folds)))
    print(mean_scores(ours).round(4).to_string())

    cases = ours[["repeat", "fold", "case", "site", "truth"]].copy()
    cases[list(FEATURES)] = derive(ours[list(INPUTS)].to_numpy())
    options.folder.mkdir(parents=True, exist_ok=True)
    cases.to_csv(options.folder / "folds.csv", index=False)
    if not (file := options.folder / "peers.csv").exists():
        return
    drawn = bootstrap(ours)
    for peer, table in pd.read_csv(file).groupby("model"):
        theirs = cases.merge(table, on=["repeat", "fold", "case"])
        if len(theirs) != len(cases):
            parser.error(f"{file} was made on other folds")
        scores = mean_scores(theirs)
        gaps = (drawn - bootstrap(theirs)).quantile(list(INTERVAL)).T
        summary = pd.DataFrame({peer: scores, "ours less theirs": mean_scores(ours) - scores})
        print(summary.dropna().join(gaps).round(4).to_string())


if __name__ == "__main__":
    main()
