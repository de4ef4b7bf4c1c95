"""The champion at new sites: `python -m benchmarks.new_site FOLDER [KEY=VALUE…]`.

It prints the nested scores at two risks and with inputs withheld, and writes `folds.csv` for
`peers.py`. Once the folder has the peers' probabilities, it puts them on a leaderboard with the
nested champion's, where `python -m experiments.compare` finds them.
"""

import argparse
from collections import Counter
from pathlib import Path

import pandas as pd

import experiments
from benchmarks.nested import BEST, mean_scores, outer_folds
from rockburst.learning.scores import plan_scores

PEERS = ("autogluon", "flaml")


def main() -> None:
    """Score the nested champion, and log it beside any peers that have been run."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("overrides", nargs="*")
    options = parser.parse_args()
    # The peers are slow, so they are compared on the first split alone.
    first_split = (*BEST, *options.overrides, "protocol.repeats=1")
    cases = experiments.folds(*first_split)
    options.folder.mkdir(parents=True, exist_ok=True)
    cases.to_csv(options.folder / "folds.csv")

    folds = outer_folds(options.overrides)
    task, ours = folds[0].champion.task, pd.concat(fold.answers() for fold in folds)
    optional = tuple(each.name for each in task.inputs if each.optional)
    variants = {"champion": ours, "risk 0.1": pd.concat(fold.answers(risk=0.1) for fold in folds)}
    for names in [*zip(optional), optional]:
        variants[f"no {', '.join(names)}"] = pd.concat(fold.answers(names) for fold in folds)
    scores = pd.DataFrame({title: mean_scores(table, task) for title, table in variants.items()})
    for rule in (criterion for criterion in task.criteria if criterion.name == task.baseline):
        plans = rule.grade(cases[rule.feature].to_numpy())
        scores[rule.title] = plan_scores(cases["grade"].to_numpy(), plans, task.grade_names)
    print("Champions:", dict(Counter(fold.name for fold in folds)))
    print(scores.round(4).to_string())

    first = ours[ours["repeat"] == 0].set_index("case")[list(task.probability_names)]
    for peer in PEERS:
        file = options.folder / f"{peer}.csv"
        if not file.exists():
            return
        theirs = pd.read_csv(file, index_col="case")
        if not theirs.pop("fold_0").sort_index().equals(cases["fold_0"]):
            parser.error(f"{file} was made on other folds")
        experiments.log_predictions(peer, theirs, *first_split)
    board = experiments.log_predictions("nested champion", first, *first_split)
    print(board[["model", "accuracy", "qwk", "rps"]].round(3).to_string(index=False))


if __name__ == "__main__":
    main()
