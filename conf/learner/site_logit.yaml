site_logit:
  _target_: rockburst.learning.cumulative.CumulativeLink
  fixed: {site_effect: true}
  params: {stress_power: 2.0}
  space:
    stress_power: {low: 0.0, high: 2.0}
