ordinal_logit:
  _target_: rockburst.learning.cumulative.CumulativeLink
  site_weights: true
  params: {stress_power: 2.0}
