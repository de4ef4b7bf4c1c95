monotone_boosting:
  _target_: rockburst.learning.monotone.MonotoneBoosting
  seed_param: random_state
  site_weights: true
  params: {n_estimators: 50, learning_rate: 0.1, num_leaves: 4}
  space:
    learning_rate: {low: 0.01, high: 0.3, log: true}
    num_leaves: {low: 2, high: 12}
