# Each site stays on one side of every split. Cases that name no site are tested under `time` if
# they have dates or chainages, and else under `rock` or `case`.
name: site
folds: 5
repeats: 3  # different splits into folds
seed: 0
local_cases: []  # such as [5, 10, 20]: also score after that many of a site's own cases

# Under `time` only:
gap: 0  # how many rows before a forecast are still ungraded when it is made
learning: false  # true learns from each row as it arrives, as `predict --observed` does
