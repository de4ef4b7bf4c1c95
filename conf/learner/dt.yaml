dt:
  _target_: sklearn.tree.DecisionTreeClassifier
  seed_param: random_state
  params: {max_depth: 4, min_samples_leaf: 8}
  space:
    max_depth: {low: 2, high: 10}
    min_samples_leaf: {low: 1, high: 30, log: true}
  ensembles:
    params: {max_depth: 85, min_samples_leaf: 2, min_samples_split: 10}
    space:
      max_depth: {low: 10, high: 100, step: 5}
      min_samples_leaf: {low: 2, high: 11}
      min_samples_split: {low: 2, high: 11}
