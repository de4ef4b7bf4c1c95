# Each site stays on one side of every split.
name: site
folds: 5
repeats: 3  # fold assignments
seed: 0
