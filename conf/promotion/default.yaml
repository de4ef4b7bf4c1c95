confidence: 0.8  # the share of bootstrap draws in which a challenger must beat the champion
at_least:
  plan_strong_recall: 0.8
at_most:  # as σθ or Wet rises
  reversal: 0.3  # the fall of the expected grade
  plan_reversal: 0.15  # where plan_for falls, the fall in the chance of reaching that grade
