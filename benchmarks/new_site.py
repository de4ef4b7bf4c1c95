"""The champion at new sites: `python -m benchmarks.new_site FOLDER [KEY=VALUE…]`.

It prints the scores at two risks and with inputs withheld, writes `folds.csv` for `peers.py`, and
compares with `peers.csv` if the folder has one.
"""

import argparse
from collections import Counter
from pathlib import Path

import pandas as pd

from benchmarks.nested import mean_scores, outer_folds
from rockburst.evaluation.bootstrap import INTERVAL, drawn_scores
from rockburst.learning.scores import plan_scores
from rockburst.task.definition import Task


def bootstrap(answers: pd.DataFrame, task: Task) -> pd.DataFrame:
    """The scores on each draw of sites. The draws are the same for every model."""
    drawn = [
        drawn_scores(
            *(table[c].to_numpy() for c in ("truth", list(task.probability_names), "site"))
        )
        for _, table in answers.groupby("repeat")
    ]
    return pd.concat(drawn).groupby(level=0).mean()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("overrides", nargs="*")
    options = parser.parse_args()
    folds = outer_folds(options.overrides)
    task, ours = folds[0].champion.task, pd.concat(fold.answers() for fold in folds)
    cases = ours[["repeat", "fold", "case", "site", "truth"]].copy()
    cases[list(task.feature_names)] = task.features(task.encode(ours))

    optional = tuple(each.name for each in task.inputs if each.optional)
    variants = {"champion": ours, "risk 0.1": pd.concat(fold.answers(risk=0.1) for fold in folds)}
    for names in [*zip(optional), optional]:
        variants[f"no {', '.join(names)}"] = pd.concat(fold.answers(names) for fold in folds)
    scores = pd.DataFrame({title: mean_scores(table, task) for title, table in variants.items()})
    for rule in (criterion for criterion in task.criteria if criterion.name == task.baseline):
        plans = rule.grade(cases[rule.feature].to_numpy())
        scores[rule.title] = plan_scores(cases["truth"].to_numpy(), plans, task.grade_names)
    print("Champions:", dict(Counter(fold.name for fold in folds)))
    print(scores.round(4).to_string())

    options.folder.mkdir(parents=True, exist_ok=True)
    cases.to_csv(options.folder / "folds.csv", index=False)
    if not (file := options.folder / "peers.csv").exists():
        return
    for peer, table in pd.read_csv(file).groupby("model"):
        theirs = cases.merge(table, on=["repeat", "fold", "case"])
        same = ours[ours["repeat"].isin(table["repeat"])]
        if len(theirs) != len(same):
            parser.error(f"{file} was made on other folds")
        own = mean_scores(theirs, task)
        gaps = (bootstrap(same, task) - bootstrap(theirs, task)).quantile(list(INTERVAL)).T
        summary = pd.DataFrame({peer: own, "ours less theirs": mean_scores(same, task) - own})
        print(summary.dropna().join(gaps).round(4).to_string())


if __name__ == "__main__":
    main()
