confidence: 0.8  # the share of bootstrap draws in which a challenger must beat the champion
at_least:
  plan_strong_recall: 0.8
at_most:
  reversal: 0.35
  plan_reversal: 1
