# Simulated cases, which say nothing about real rock.
kind: simulated
rows: 320
seed: 0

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
