"""What a missing σt or Wet costs at a new site: `python -m benchmarks.missing_inputs [KEY=VALUE…]`.

Each outer fold's champion answers that fold's cases with some inputs blanked, through the same
code that serves engineers.
"""

import sys

import pandas as pd

from benchmarks.nested import mean_scores, outer_folds

BLANKED = {"nothing": (), "sigma_t": ("sigma_t",), "wet": ("wet",), "both": ("sigma_t", "wet")}

if __name__ == "__main__":
    folds = outer_folds(sys.argv[1:])
    costs = {
        missing: mean_scores(pd.concat(fold.answers(names) for fold in folds))
        for missing, names in BLANKED.items()
    }
    print(pd.DataFrame(costs).rename_axis(columns="missing").round(3).to_string())
