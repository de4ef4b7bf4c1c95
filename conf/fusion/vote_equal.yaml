_target_: rockburst.fusion.Equal
