svm:
  _target_: rockburst.learning.kernels.CalibratedSVC
  scale: true
  max_cases: 50000
  params: {C: 1.0, gamma: scale}
  space:
    C: {low: 0.1, high: 30.0, log: true}
    gamma: {low: 0.01, high: 1.0, log: true}
  ensembles:
    scale: false
    params: {C: 6.8, gamma: 0.01}
    space:
      C: {low: 0.1, high: 10.0, step: 0.1}
      gamma: [0.0001, 0.001, 0.01, 0.1, 1, 3, 5, 7]
