# Each learner's `params`: small, fast and sensible.
paper: null  # take the parameters of this paper's section of the learner's file
search: null  # random or tpe
space: null  # search this paper's space, and not the learner's own
trials: 20
folds: null  # null uses the protocol's other folds, and so shares fits between searches
metric: rps
