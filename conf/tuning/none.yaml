# Each learner's `params`: small, fast and sensible.
paper: null  # take the parameters of this paper's section of the learner's file
search: null  # a `_target_` with its arguments: one of Optuna's samplers, or your own function
space: null  # search this paper's space, and not the learner's own
trials: 20  # the budget: how many sets of parameters a search may evaluate
halving: true  # a random search drops its worse trials after each fold
folds: null  # null uses the protocol's other folds, and so shares fits between searches
metric: rps
