confidence: 0.8  # the share of bootstrap draws in which a challenger must beat the champion
# Conditions on a run's metrics. null sets no limit.
at_least:
  plan_covers: 0.7  # the default caution.risk promises 0.8, and a small file is noisy
  plan_skill: 0.1  # 1 for a perfect plan, 0 for never or always warning; see docs/promotion.md
  plan_strong_recall: null
at_most:
  plan_excess: null  # 0 for a plan that is never too high, 1 for always the worst grade
  plan_over_by_two: null
  # As an input that is never safer rises:
  reversal: 0.3  # the fall of the expected grade
  plan_reversal: 0.15  # where plan_for falls, the fall in the chance of reaching that grade
