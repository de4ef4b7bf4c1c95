# Leaves out of training the rows with the highest local outlier factor. Test rows always stay.
outliers:
  _target_: sklearn.neighbors.LocalOutlierFactor
  scale: true
  params: {n_neighbors: 20, contamination: 0.05}
  space:
    contamination: {low: 0.01, high: 0.15}
