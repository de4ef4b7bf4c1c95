energy_index:
  _target_: rockburst.learning.rule.Rule
  fixed: {criterion: energy_index}
