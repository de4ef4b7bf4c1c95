# A genetic algorithm. With one objective, NSGA-II keeps the best of parents and children.
defaults: [none, _self_]
search:
  _target_: optuna.samplers.NSGAIISampler
  population_size: 5  # so that the default 20 trials are four generations
  crossover: {_target_: optuna.samplers.nsgaii.BLXAlphaCrossover}  # blends the parents' numbers
