wang:
  _target_: rockburst.learning.rule.Rule
  fixed: {criterion: wang}
