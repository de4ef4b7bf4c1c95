_target_: imblearn.over_sampling.KMeansSMOTE
k_neighbors: 2
kmeans_estimator: 6  # clusters: the shallow paper takes the root of half its 69 cases
