kind: simulated
rows: 320
seed: 0
