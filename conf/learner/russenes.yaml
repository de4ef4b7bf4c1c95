russenes:
  _target_: rockburst.members.rule.Rule
  fixed: {criterion: russenes}
