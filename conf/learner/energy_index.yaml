energy_index:
  _target_: rockburst.members.rule.Rule
  fixed: {criterion: energy_index}
