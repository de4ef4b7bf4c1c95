risk: 0.2  # the chance that plan_for may be exceeded
level: 0.9  # how often the range must hold the truth
