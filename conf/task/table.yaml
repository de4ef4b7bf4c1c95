# Any graded table: give its inputs, its target and its grades.
name: table
inputs: []  # headers
target: null  # the header of the grades
grades: []  # from the mildest
extra: []
derived: {}
subsets: {}
rock: []
