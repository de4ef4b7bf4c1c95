monotone_forest:
  _target_: rockburst.learning.monotone.MonotoneForest
  seed_param: random_state
  site_weights: true
  params: {n_estimators: 40, leaf_share: 0.01}
  space:
    leaf_share: {low: 0.002, high: 0.1, log: true}
