# The learner itself; of a pool, its best member on the inner folds.
_target_: rockburst.fusion.Best
