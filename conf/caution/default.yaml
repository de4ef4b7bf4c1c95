level: 0.9  # how often the range must hold the truth
cost: null  # of a missed strong burst, against 1 for a grade too high; null chooses it on training folds
catch: 0.9  # the share of strong bursts that the chosen cost must plan for
