_target_: rockburst.fusion.Vote
score: f1
