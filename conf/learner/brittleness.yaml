brittleness:
  _target_: rockburst.members.rule.Rule
  fixed: {criterion: brittleness}
