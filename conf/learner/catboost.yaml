catboost:
  _target_: catboost.CatBoostClassifier
  seed_param: random_seed
  # 32 borders are ample for a few hundred cases, and fit five times faster than the default 254.
  fixed: {thread_count: 1, logging_level: Silent, allow_writing_files: false, border_count: 32}
  params: {iterations: 150, learning_rate: 0.06, depth: 4}
  space:
    learning_rate: {low: 0.02, high: 0.3, log: true}
    depth: {low: 2, high: 6}
    l2_leaf_reg: {low: 1.0, high: 30.0, log: true}
  ensembles:
    params: {iterations: 1900, learning_rate: 0.2, depth: 6, random_strength: 3, random_seed: 30}
    space:
      iterations: {low: 200, high: 2000, step: 100}
      learning_rate: {low: 0.1, high: 1.0, step: 0.1}
      depth: {low: 1, high: 10}
      random_strength: {low: 2, high: 10}
      random_seed: {low: 10, high: 100, step: 10}
