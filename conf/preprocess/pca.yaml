# The principal components of the standardised features.
pca:
  _target_: sklearn.decomposition.PCA
  scale: true
  params: {n_components: 0.95}  # a share of the variance to keep, or a number of components
  space:
    n_components: {low: 0.6, high: 0.99}
