et:
  _target_: sklearn.ensemble.ExtraTreesClassifier
  seed_param: random_state
  params: {n_estimators: 100, min_samples_leaf: 3}
  space:
    min_samples_leaf: {low: 1, high: 20, log: true}
    max_features: {low: 0.2, high: 1.0}
  shallow:
    params:
      {n_estimators: 138, min_samples_split: 13, min_samples_leaf: 7, max_features: sqrt, max_depth: 10}
