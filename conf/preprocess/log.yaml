# The logarithm of each feature that is always positive.
log:
  _target_: rockburst.learning.preprocessing.Log
