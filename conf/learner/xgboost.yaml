xgboost:
  _target_: xgboost.XGBClassifier
  seed_param: random_state
  fixed: {n_jobs: 1, verbosity: 0}
  params: {n_estimators: 60, learning_rate: 0.08, max_depth: 3, subsample: 0.8}
  space:
    n_estimators: {low: 20, high: 200, log: true}
    max_depth: {low: 1, high: 6}
    min_child_weight: {low: 0.5, high: 10.0, log: true}
  ensembles:
    params:
      {n_estimators: 1700, learning_rate: 0.05, max_depth: 25, colsample_bytree: 0.7, subsample: 0.8}
    space:
      n_estimators: {low: 200, high: 2000, step: 50}
      learning_rate: {low: 0.01, high: 0.2, step: 0.01}
      max_depth: {low: 10, high: 100, step: 5}
      colsample_bytree: {low: 0.1, high: 1.0, step: 0.1}
      subsample: {low: 0.1, high: 1.0, step: 0.1}
  shallow:
    params:
      {max_depth: 10, learning_rate: 0.094, subsample: 0.911, colsample_bytree: 0.467, min_child_weight: 1}
