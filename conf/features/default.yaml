# As `all`. Runs call it m1 where those are m1's six features, as with task=design.
names: all
