# Your own cases.
kind: file
path: null
test: null  # a file of other cases: every run is scored on it, and nothing is chosen by it
test_options: {}  # any of the four below that differ for the test file

# How to read a file, as the options of `rockburst audit` do.
columns: {}  # headers that are not recognised, as in {sigma_c: Strength}
grades: null  # 0-3, 1-4, roman-none-first or roman-light-first
sheet: null
encoding: null  # null means UTF-8
