lr:
  _target_: sklearn.linear_model.LogisticRegression
  seed_param: random_state
  scale: true
  fixed: {max_iter: 1000}
  params: {C: 1.0}
  space:
    C: {low: 0.01, high: 100.0, log: true}
  ensembles:
    params: {C: 0.1}
    space:
      C: {low: 0.1, high: 10.0, step: 0.1}
      l1_ratio: [0.0, 1.0]
      solver: [saga]  # the one solver that takes both penalties on four classes
