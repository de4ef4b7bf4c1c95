lightgbm:
  _target_: lightgbm.LGBMClassifier
  seed_param: random_state
  fixed: {n_jobs: 1, verbose: -1, force_col_wise: true, deterministic: true}
  params: {n_estimators: 60, learning_rate: 0.05, num_leaves: 6, min_child_samples: 10}
  space:
    n_estimators: {low: 20, high: 200, log: true}
    num_leaves: {low: 2, high: 16}
    min_child_samples: {low: 3, high: 40, log: true}
  # The paper also gives subsample 0.8, but no subsample_freq, without which LightGBM ignores it.
  ensembles:
    params: {n_estimators: 1600, learning_rate: 0.09, num_leaves: 81, max_depth: 75}
    space:
      n_estimators: {low: 200, high: 2000, step: 50}
      learning_rate: {low: 0.01, high: 0.2, step: 0.01}
      num_leaves: {low: 2, high: 100}
      max_depth: {low: 10, high: 100, step: 5}
