# A first look along all four axes.
grids:
  - learner: ordinal
    fusion: vote_equal
    features: [default, raw]
  - learner: [rf, xgboost, lightgbm, catboost, lr]
    sampler: [none, smote]
    features: [default, raw]
  - learner: ensembles
    sampler: [none, smote]
    fusion: [none, vote_equal, vote_accuracy, vote_f1, vote_majority, stack_lr, greedy]
    features: [default, raw]
