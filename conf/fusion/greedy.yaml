_target_: rockburst.fusion.Greedy
steps: 25
