# Your own cases.
kind: file
path: null
order: null  # for protocol=time: the header of the dates, chainages or numbers that order the rows
allow: []  # inputs to accept although they look like an id or a copy of the target
test: null  # a file of other cases: every run is scored on it, and nothing is chosen by it
test_options: {}  # any of the settings below that differ for the test file

# How to read a file, as the options of `rockburst audit` do.
columns: {}  # headers that are not recognised, as in {sigma_c: Strength}
grades: null  # 0-3, 1-4, roman-none-first or roman-light-first
sheet: null
encoding: null  # null means UTF-8
stresses: null  # in-situ or induced, if the file gives σ1
compression: null  # negative, if compressive stresses have a minus sign
unreadable: null  # missing: a cell such as * or < 5 counts as blank
