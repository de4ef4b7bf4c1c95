# The short sweep that finds the champion. It has few points, because with a few dozen sites the
# best of many is mostly the luckiest.
grids:
  - learner: ordinal
    fusion: [vote_equal, greedy]
  - learner: [russenes, wang, energy_index, brittleness]
