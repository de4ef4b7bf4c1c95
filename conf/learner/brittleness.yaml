brittleness:
  _target_: rockburst.learning.rule.Rule
  fixed: {criterion: brittleness}
