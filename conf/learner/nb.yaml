nb:
  _target_: sklearn.naive_bayes.GaussianNB
  scale: true
  params: {var_smoothing: 0.01}
  space:
    var_smoothing: {low: 1.0e-6, high: 1.0, log: true}
