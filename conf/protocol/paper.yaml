# Leaky, as in the papers: oversample, then one 80/20 split per repeat.
defaults: [site, _self_]
name: paper
