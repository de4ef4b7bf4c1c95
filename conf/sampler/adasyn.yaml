_target_: imblearn.over_sampling.ADASYN
n_neighbors: 5
