kind: file
path: null
columns: {}  # as `rockburst audit --column`
grades: null  # as `rockburst audit --grades`
sheet: null  # as `rockburst audit --sheet`
