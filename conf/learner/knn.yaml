knn:
  _target_: sklearn.neighbors.KNeighborsClassifier
  scale: true
  params: {n_neighbors: 15}
  space:
    n_neighbors: {low: 1, high: 40, log: true}
    weights: [uniform, distance]
  ensembles:
    scale: false
    params: {n_neighbors: 1}
    space:
      n_neighbors: {low: 1, high: 20}
