mlp:
  _target_: sklearn.neural_network.MLPClassifier
  seed_param: random_state
  scale: true
  params: {hidden_layer_sizes: 16, alpha: 1.0, learning_rate_init: 0.02, max_iter: 200, tol: 0.001}
  space:
    hidden_layer_sizes: {low: 4, high: 64, log: true}
    alpha: {low: 0.01, high: 10.0, log: true}
  ensembles:
    scale: false
    params: {hidden_layer_sizes: 65, learning_rate_init: 0.0145, max_iter: 1900}
    space:
      hidden_layer_sizes: {low: 10, high: 100}
      learning_rate_init: {low: 0.0001, high: 0.02, step: 0.0001}
      max_iter: {low: 200, high: 2000, step: 100}
