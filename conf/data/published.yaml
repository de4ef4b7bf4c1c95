# The task's published cases.
kind: published
extra: null  # a file of your own cases to add

# As in file.yaml.
allow: []
test: null
test_options: {}
columns: {}
grades: null
sheet: null
encoding: null
stresses: null
compression: null
unreadable: null
