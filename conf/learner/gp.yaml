gp:
  _target_: rockburst.learning.kernels.RbfGaussianProcess
  scale: true
  max_cases: 5000  # its time is cubic in the cases
  params: {length_scale: 2.0, amplitude: 3.0}
  space:
    length_scale: {low: 0.5, high: 10.0, log: true}
    amplitude: {low: 0.5, high: 20.0, log: true}
  ensembles:
    scale: false
