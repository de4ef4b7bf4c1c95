qda:
  _target_: sklearn.discriminant_analysis.QuadraticDiscriminantAnalysis
  scale: true
  min_per_grade: 2
  # With no shrinkage it raises on collinear inputs, and on a grade with fewer rows than features.
  fixed: {solver: eigen, shrinkage: 0.05, tol: 0.0}
  params: {shrinkage: 0.2}
  space:
    shrinkage: {low: 0.01, high: 1.0, log: true}
