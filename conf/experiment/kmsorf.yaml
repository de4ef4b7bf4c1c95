# The shallow paper's search for its forest, over the space of its Table 1.
defaults: [shallow, _self_]

repeats: {paper: 1, site: 1, rock: 1}

grids:
  - learner: rf
    tuning: tpe
    tuning.space: shallow
    tuning.trials: 50
    tuning.folds: 4
    tuning.metric: accuracy
    tags: {paper_name: KMSORF, paper_accuracy: 0.8333}
