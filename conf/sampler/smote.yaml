_target_: imblearn.over_sampling.SMOTE
k_neighbors: 5
