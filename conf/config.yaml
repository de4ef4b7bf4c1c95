defaults:
  - _self_
  - task: design
  - data: auto
  - preprocess: none
  - sampler: none
  - learner: rf
  - fusion: none
  - features: default
  - tuning: none
  - protocol: site
  - caution: default
  - promotion: default
  - experiment: null
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

seed: 0  # of learners and samplers, never of the folds
workers: null  # processes that fit; null means one per core
cache_gb: 5  # beyond this, the fits that were used longest ago are dropped
registry:
  name: null  # null means the dataset's own name
cluster:
  jobs: 16  # at most this many jobs per stage, under a launcher such as submitit_slurm

hydra:  # for the jobs of a launcher
  mode: MULTIRUN  # a single run is a sweep of one point
  output_subdir: null
  job:
    chdir: false
