ordinal_logit:
  _target_: rockburst.members.cumulative.CumulativeLink
  site_weights: true
