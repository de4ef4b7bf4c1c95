# The task's inputs, with no derived feature.
names: inputs
