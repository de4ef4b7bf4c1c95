kind: published
extra: null  # a file of your own cases to add
columns: {}  # as in file.yaml
grades: null
sheet: null
