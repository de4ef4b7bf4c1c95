lda:
  _target_: sklearn.discriminant_analysis.LinearDiscriminantAnalysis
  scale: true
  min_per_grade: 2
  fixed: {solver: lsqr}
  params: {shrinkage: auto}
  space:
    shrinkage: {low: 0.001, high: 1.0, log: true}
