# Each learner's `params`: small, fast and sensible.
paper: null  # take the parameters of this paper's section of the learner's file
search: null  # random or tpe
space: null  # search this paper's space, and not the learner's own
trials: 20
folds: 3
metric: rps
