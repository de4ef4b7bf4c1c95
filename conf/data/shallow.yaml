# The 69 rows of the shallow-rockburst paper.
kind: shallow

# As in file.yaml.
test: null
test_options: {}
columns: {}
grades: null
sheet: null
encoding: null
stresses: null
compression: null
unreadable: null
