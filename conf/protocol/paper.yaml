# Leaky, as in the papers: oversample, then one 80/20 split per repeat.
defaults: [site, _self_]
name: paper
clean: false  # true drops repeats and oversamples inside k random folds; rocks still leak
normalise: false  # true scales each input to its range before sampling, as the shallow paper does
