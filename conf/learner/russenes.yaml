russenes:
  _target_: rockburst.learning.rule.Rule
  fixed: {criterion: russenes}
