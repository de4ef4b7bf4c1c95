_target_: rockburst.fusion.Vote
score: accuracy
by_fold: true
