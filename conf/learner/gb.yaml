gb:
  _target_: sklearn.ensemble.GradientBoostingClassifier
  seed_param: random_state
  params: {n_estimators: 40, max_depth: 2, learning_rate: 0.1, subsample: 0.8}
  space:
    learning_rate: {low: 0.02, high: 0.3, log: true}
    max_depth: {low: 1, high: 4}
    min_samples_leaf: {low: 1, high: 20, log: true}
  shallow:
    params:
      {n_estimators: 2289, learning_rate: 0.6, subsample: 0.8, min_samples_split: 2, min_samples_leaf: 2}
