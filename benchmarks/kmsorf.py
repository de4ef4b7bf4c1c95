"""`python -m benchmarks.kmsorf`: what scaling and stratifying add to the shallow paper's forest.

The study scales the inputs, samples, and then splits at random, because the paper did:

- It says that it normalises the inputs.
- It does not stratify. Every confusion matrix that gives its weighted precision of 0.8588, with 15
  of 18 right, has seven or more test rows of one grade. A stratified split has four or five.
- It samples before it splits. Its 18 test rows and its training accuracy of 0.9855, which is 68 of
  69, make 87 rows. Compare the columns `rows` and `training accuracy` that this script prints.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.model_selection import train_test_split

from rockburst.cases.published import shallow_rows
from rockburst.learning.adapting import fit_resample
from rockburst.learning.recipe import Component, Learner
from rockburst.task.loading import shipped_task
from rockburst.task.shipped import shipped

SPLITS, BLOCK, TREES = 600, 40, 200
PUBLISHED = 0.833


def trials() -> Iterator[dict]:
    """For each seed, every way to scale the inputs before sampling and to split them after it."""
    task, cases = shipped_task(), shallow_rows()
    inputs, truth = task.encode(cases), cases["grade"].to_numpy()
    field = pd.DataFrame(shipped("experiment", "shallow")["paper"]["field_cases"])
    sampler = Component.from_config(shipped("sampler", "kmeans_smote"))
    learner = Learner.from_file("rf", shipped("learner", "rf")["rf"], "shallow")
    forest = learner.build(n_estimators=TREES, random_state=0)
    assert sampler
    for seed in range(SPLITS):
        for scaled, scale in ((False, 1), (True, np.ptp(inputs, axis=0))):
            rows, grades, _ = fit_resample(sampler.build(random_state=seed), inputs / scale, truth)
            for stratified, strata in ((False, None), (True, grades)):
                train, test, taught, asked = train_test_split(
                    rows * scale, grades, test_size=0.2, random_state=seed, stratify=strata
                )
                forest.fit(train, taught)
                quiet = forest.predict(task.encode(field)) == 0
                yield {
                    "seed": seed,
                    "scaled": scaled,
                    "stratified": stratified,
                    "accuracy": forest.score(test, asked),
                    "training accuracy": forest.score(train, taught),
                    "rows": len(rows),
                    **dict(zip(field["name"] + " is none", quiet, strict=True)),
                }


def main() -> None:
    table = pd.DataFrame(trials())
    ways = ["scaled", "stratified"]
    table["reaches the paper"] = table["accuracy"] >= PUBLISHED
    print(table.groupby(ways).mean().drop(columns="seed").round(3).to_string())
    print(f"One split's standard deviation: {table.groupby(ways)['accuracy'].std().mean():.3f}")
    for way in ways:
        paired = table.pivot_table("accuracy", "seed", way)
        gain = paired[True] - paired[False]
        print(f"{way}: {gain.mean():+.3f} ± {1.96 * gain.sem():.3f}")
    blocks = table.groupby([*ways, table["seed"] // BLOCK])["accuracy"].mean()
    print(f"Means of {BLOCK} splits: {blocks.min():.2f} to {blocks.max():.2f}")


if __name__ == "__main__":
    main()
