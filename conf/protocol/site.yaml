# Each site stays on one side of every split.
name: site
folds: 5
repeats: 3  # fold assignments
seed: 0
local_cases: []  # such as [5, 10, 20]: also score after that many of a site's own cases
