# The features whose means differ most between the grades, by the F-test.
select:
  _target_: sklearn.feature_selection.SelectKBest
  params: {k: 3}
  space:
    k: {low: 1, high: 6}
