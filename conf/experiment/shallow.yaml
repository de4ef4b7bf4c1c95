# The choices made where the paper is unclear are in docs/studies.md.
paper:
  title: Long-term prediction modeling of shallow rockburst with small dataset based on machine learning
  kappa: {none: 0.4639, kmeans_smote: 0.5127}  # the mean of its 11 learners
  field_cases:  # Table 4
    - {name: Limestone tunnel, sigma_theta: 12.7, sigma_c: 190, sigma_t: 8.9, wet: 7.1, observed: none}
    - {name: Tungsten mine, sigma_theta: 37.9, sigma_c: 127.8, sigma_t: 11.8, wet: 6.8, observed: none}

repeats: {paper: 40, site: 1, rock: 1}

common:
  data: shallow
  sampler: kmeans_smote
  fusion: none
  features: raw
  protocol: [site, paper]
  protocol.normalise: true
  tuning: paper_shallow

grids:
  - {learner: rf, tags: {paper_name: KMSORF, paper_accuracy: 0.8333}}
  - {learner: gb, tags: {paper_name: GB}}
  - {learner: xgboost, tags: {paper_name: XGB}}
  - {learner: et, tags: {paper_name: ET}}
  - learner: [dt, svm, knn, gp, nb, qda, gb, xgboost, rf, et, lightgbm]
    sampler: [none, kmeans_smote]
  # The two steps between the paper's split and a new site.
  - {learner: rf, protocol: paper, protocol.clean: true, protocol.repeats: 1}
  - {learner: rf, protocol: rock}
