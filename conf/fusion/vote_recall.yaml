_target_: rockburst.fusion.Vote
score: recall
