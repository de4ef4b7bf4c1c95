_target_: rockburst.fusion.Majority
