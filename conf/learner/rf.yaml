rf:
  _target_: sklearn.ensemble.RandomForestClassifier
  seed_param: random_state
  params: {n_estimators: 100, min_samples_leaf: 2}
  space:
    min_samples_leaf: {low: 1, high: 20, log: true}
    max_features: {low: 0.2, high: 1.0}
  ensembles:
    params: {max_depth: 25, min_samples_leaf: 3, min_samples_split: 9}
    space:
      max_depth: {low: 10, high: 100, step: 5}
      min_samples_leaf: {low: 2, high: 11}
      min_samples_split: {low: 2, high: 11}
  shallow:
    params:
      {n_estimators: 1973, max_depth: null, min_samples_split: 2, min_samples_leaf: 2, bootstrap: false}
    space:
      n_estimators: {low: 500, high: 2500}
      max_depth: {low: 10, high: 50}
      min_samples_split: {low: 2, high: 10}  # the paper starts at 1, which cannot be split
      min_samples_leaf: {low: 1, high: 5}
      bootstrap: [true, false]
